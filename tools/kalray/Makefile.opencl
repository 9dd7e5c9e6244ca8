# Builds OpenCL host programs from makefiles that were written for Kalray's first toolchain:
#
#   host-bin := a b
#   a-srcs := a.c common.c
#   a-cflags := -DFAST
#   b-srcs := b.cpp common.c
#   include $(K1_TOOLCHAIN_DIR)/share/make/Makefile.opencl
#
# It adds the targets all and clean, and one for each program. Its own variables and helper targets
# start with "k1.". mppasim's docs/reference/kalray.md lists the variables that it reads.

O ?= output
BIN_DIR ?= $(O)/bin
BUILD_DIR ?= $(O)/build

# MAKEFILE_LIST can't hold a path with a space. The variable can, written as "\ ".
k1.root := $(or $(K1_TOOLCHAIN_DIR),$(dir $(lastword $(MAKEFILE_LIST)))../..)
k1.cflags := $(shell $(k1.root)/bin/k1-pkg-config --cflags opencl)
k1.libs := $(shell $(k1.root)/bin/k1-pkg-config --libs opencl)
ifeq ($(k1.libs),)
  $(error K1_TOOLCHAIN_DIR must be the prefix that mppasim is installed in, not '$(k1.root)')
endif

k1.programs := $(sort $(host-bin))
k1.cxx-files := %.cpp %.cc %.cxx %.c++ %.C
k1.linked-files := %.o %.a %.so
k1.echo = $(if $(filter 1,$(V)),,@printf '  %-4s %s\n' $1 $@;)
k1.quoted = '$(subst ','\'',$1)'

# These take the name of a program.
k1.folder = $(BUILD_DIR)/$1_build
k1.flags = $($2) $(host-$2) $($1-$2)
k1.object = $(k1.folder)/$(subst ..,__,$2).o
k1.sources = $(filter %.c $(k1.cxx-files),$($1-srcs))
k1.inputs = $(foreach source,$(k1.sources),$(call k1.object,$1,$(source))) \
            $(filter $(k1.linked-files),$($1-srcs))

# Kalray's "cppflags" are for C++. Macros, paths and optimisation also reach the other language.
k1.shared = $(filter-out -std=% -ansi -pedantic% -W% -f%,$(call k1.flags,$1,$2))
# -fcommon was the default of that time's compilers.
k1.compile-c = $(CC) -O2 -g -fcommon $(call k1.shared,$1,cppflags) $(call k1.flags,$1,cflags) \
               $(CPPFLAGS) $(CFLAGS) $(k1.cflags)
k1.compile-cxx = $(CXX) -O2 -g $(call k1.shared,$1,cflags) $(call k1.flags,$1,cppflags) \
                 $(call k1.flags,$1,cxxflags) $(CPPFLAGS) $(CXXFLAGS) $(k1.cflags)
k1.link = $(if $(filter $(k1.cxx-files),$($1-srcs)),$(CXX),$(CC)) $(LDFLAGS) $(k1.inputs) \
          $(call k1.flags,$1,lflags) $(call k1.flags,$1,ldflags) $(LDLIBS) $(k1.libs) -lm -pthread

.PHONY: all clean k1.always k1.before k1.nothing
all: $(if $(k1.programs),$(addprefix $(BIN_DIR)/,$(k1.programs)),k1.nothing) $(post-build-hooks)
k1.before: $(pre-build-hooks)
k1.nothing:
	$(error host-bin names no program; set it before including Makefile.opencl)
ifneq ($(post-build-hooks),)
  $(post-build-hooks): $(addprefix $(BIN_DIR)/,$(k1.programs))
endif

ifneq ($(filter clean,$(MAKECMDGOALS)),)
  .NOTPARALLEL:
endif

# The folders may be the user's own, so only what was built goes.
clean: $(clean-hooks)
	@rm -rf $(foreach name,$(k1.programs),$(call k1.folder,$(name)))
	@rm -f $(addprefix $(BIN_DIR)/,$(k1.programs))
	@rmdir $(BIN_DIR) $(BUILD_DIR) $(O) 2>/dev/null || true

# $1 is a program and $2 one of its sources.
define k1.object-rules
$(k1.object): $2 $(k1.folder)/commands $($1-deps) | k1.before
	@mkdir -p $$(@D)
	$$(call k1.echo,$(if $(filter %.c,$2),CC,CXX)) \
	  $$(call k1.compile-$(if $(filter %.c,$2),c,cxx),$1) -MMD -MP -c $$< -o $$@
-include $(patsubst %.o,%.d,$(k1.object))
endef

# The file "commands" changes when the flags or the sources do, which rebuilds the program.
define k1.program-rules
$(if $(strip $($1-srcs)),,$(error $1-srcs is empty; set it before including Makefile.opencl))
$(foreach source,$(filter-out %.c %.h %.hpp %.cl $(k1.cxx-files) $(k1.linked-files),$($1-srcs)),\
  $(error $1-srcs: '$(source)' is neither C nor C++))
k1.$1-commands := $$(strip $$(foreach step,compile-c compile-cxx link,$$(call k1.$$(step),$1)))
ifneq ($$(k1.$1-commands),$$(strip $$(file <$(k1.folder)/commands)))
  $(k1.folder)/commands: k1.always
endif
$(k1.folder)/commands:
	@mkdir -p $$(@D)
	@printf '%s\n' $$(call k1.quoted,$$(k1.$1-commands)) > $$@

ifneq ($(abspath $(BIN_DIR)),$(CURDIR))
  .PHONY: $1
  $1: $(BIN_DIR)/$1
endif
$(BIN_DIR)/$1: $(k1.inputs) $(k1.folder)/commands
	@mkdir -p $$(@D)
	$$(call k1.echo,LD) $$(call k1.link,$1) -o $$@
endef

$(foreach k1.name,$(k1.programs),\
  $(eval $(call k1.program-rules,$(k1.name)))\
  $(foreach k1.source,$(sort $(call k1.sources,$(k1.name))),\
    $(eval $(call k1.object-rules,$(k1.name),$(k1.source)))))
