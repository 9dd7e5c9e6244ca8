# The rules of Makefile.opencl and Makefile.kalray. They add the targets all and clean, and one for
# each name in host-bin and in the lists that mppa.kinds names. Their own variables and helper
# targets start with "mppa." or with such a kind.

O ?= output
BIN_DIR ?= $(O)/bin
BUILD_DIR ?= $(O)/build

mppa.cflags := $(shell $(mppa.root)/bin/k1-pkg-config --cflags $(mppa.package))
mppa.libs := $(shell $(mppa.root)/bin/k1-pkg-config --libs $(mppa.package))

mppa.kinds += host-bin
mppa.targets := $(sort $(foreach kind,$(mppa.kinds),$($(kind))))
mppa.cxx-files := %.cpp %.cc %.cxx %.c++ %.C
mppa.linked-files := %.o %.a %.so
mppa.echo = $(if $(filter 1,$(V)),,@printf '  %-4s %s\n' $1 $@;)
mppa.quoted = '$(subst ','\'',$1)'
mppa.language = $(if $(filter %.c,$1),c,$(if $(filter %.cl,$1),cl,cxx))
mppa.label-c := CC
mppa.label-cxx := CXX
mppa.label-cl := CL

# These take the name of a target.
mppa.kind = $(firstword $(foreach kind,$(mppa.kinds),$(if $(filter $1,$($(kind))),$(kind))))
mppa.name = $(or $(strip $($1-name)),$1)
mppa.output = $(call $(mppa.kind).output,$1)
mppa.folder = $(BUILD_DIR)/$1_build
mppa.object = $(mppa.folder)/$(subst ..,__,$2).o
mppa.sources = $(filter $($(mppa.kind).sources),$($1-srcs))
mppa.inputs = $(foreach source,$(mppa.sources),$(call mppa.object,$1,$(source))) \
              $(filter $(mppa.linked-files),$($1-srcs))
mppa.deps = $(foreach dep,$($1-deps),$(if $(filter $(dep),$(mppa.targets)),$(call mppa.output,$(dep)),$(dep)))
# These also take "host" or "cluster".
mppa.flags = $($3) $($2-$3) $($1-$3)
# Kalray's "cppflags" are for C++. Macros, paths and optimisation also reach the other language.
mppa.shared = $(filter-out -std=% -ansi -pedantic% -W% -f%,$(mppa.flags))
mppa.c-flags = $(call mppa.shared,$1,$2,cppflags) $(call mppa.flags,$1,$2,cflags)
mppa.cxx-flags = $(call mppa.shared,$1,$2,cflags) $(call mppa.flags,$1,$2,cppflags) \
                 $(call mppa.flags,$1,$2,cxxflags)

# A step's second parameter is its source, if it has one, and its last is its output.
host-bin.output = $(BIN_DIR)/$(mppa.name)
host-bin.sources = %.c $(mppa.cxx-files)
# -fcommon was the default of that time's compilers.
host-bin.compile-c = $(CC) -O2 -g -fcommon $(call mppa.c-flags,$1,host) $(CPPFLAGS) $(CFLAGS) \
                     $(mppa.cflags) -MMD -MP -c $2 -o $3
host-bin.compile-cxx = $(CXX) -O2 -g $(call mppa.cxx-flags,$1,host) $(CPPFLAGS) $(CXXFLAGS) \
                       $(mppa.cflags) -MMD -MP -c $2 -o $3
host-bin.link = $(if $(filter $(mppa.cxx-files),$($1-srcs)),$(CXX),$(CC)) $(LDFLAGS) $(mppa.inputs) \
                $(call mppa.flags,$1,host,lflags) $(call mppa.flags,$1,host,ldflags) $(LDLIBS) \
                $(mppa.libs) -lm -pthread -o $2

mppa.outputs := $(foreach target,$(mppa.targets),$(call mppa.output,$(target)))

.PHONY: all clean mppa.always mppa.before mppa.nothing
all: $(or $(mppa.outputs),mppa.nothing) $(post-build-hooks)
mppa.before: $(pre-build-hooks)
mppa.nothing:
	$(error host-bin names no program; set it before including $(mppa.makefile))
ifneq ($(post-build-hooks),)
  $(post-build-hooks): $(mppa.outputs)
endif

ifneq ($(filter clean,$(MAKECMDGOALS)),)
  .NOTPARALLEL:
endif

# The folders may be the user's own, so only what was built goes.
clean: $(clean-hooks)
	@rm -rf $(foreach target,$(mppa.targets),$(call mppa.folder,$(target)))
	@rm -f $(mppa.outputs)
	@rmdir $(sort $(dir $(mppa.outputs))) $(O)/lib $(BUILD_DIR) $(O) 2>/dev/null || true

# $1 is a target and $2 one of its sources.
define mppa.object-rules
$(mppa.object): $2 $(mppa.folder)/commands $(mppa.deps) | mppa.before
	@mkdir -p $$(@D)
	$$(call mppa.echo,$(mppa.label-$(call mppa.language,$2))) \
	  $$(call $(mppa.kind).compile-$(call mppa.language,$2),$1,$$<,$$@)
-include $(patsubst %.o,%.d,$(mppa.object))
endef

# The file "commands" changes when the flags or the sources do, which rebuilds the target.
define mppa.target-rules
$(if $(strip $($1-srcs)),,$(error $1-srcs is empty; set it before including $(mppa.makefile)))
$(foreach source,$(filter-out $($(mppa.kind).sources) %.h %.hpp %.cl $(mppa.linked-files),$($1-srcs)),\
  $(error $1-srcs: '$(source)' is $(if $(filter %.cl,$($(mppa.kind).sources)),not OpenCL C,neither C nor C++)))
mppa.$1-commands := $$(strip $$(foreach step,compile-c compile-cxx compile-cl link,\
                                 $$(call $(mppa.kind).$$(step),$1)))
ifneq ($$(mppa.$1-commands),$$(strip $$(file <$(mppa.folder)/commands)))
  $(mppa.folder)/commands: mppa.always
endif
$(mppa.folder)/commands:
	@mkdir -p $$(@D)
	@printf '%s\n' $$(call mppa.quoted,$$(mppa.$1-commands)) > $$@

ifneq ($(abspath $(mppa.output)),$(abspath $1))
  .PHONY: $1
  $1: $(mppa.output)
endif
$(mppa.output): $(mppa.inputs) $(mppa.folder)/commands $($(mppa.kind).links-after)
	@mkdir -p $$(@D)
	$$(call mppa.echo,LD) $$(call $(mppa.kind).link,$1,$$@)
endef

$(foreach mppa.target,$(mppa.targets),\
  $(eval $(call mppa.target-rules,$(mppa.target)))\
  $(foreach mppa.source,$(sort $(call mppa.sources,$(mppa.target))),\
    $(eval $(call mppa.object-rules,$(mppa.target),$(mppa.source)))))
