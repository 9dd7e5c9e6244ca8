# See docs/guide/exercises.md. Set K1_TOOLCHAIN_DIR to mppasim's prefix or build folder.

host-bin := vector_add in_order out_of_order fixed_with_finish fixed_with_events overlap
host-cflags := -std=c11 -Wall -Wextra
$(foreach program,$(host-bin),$(eval $(program)-srcs := $(program).c common.c))

include $(K1_TOOLCHAIN_DIR)/share/make/Makefile.opencl

# As in: make run_sim PROGRAM=vector_add ARGS=--one-unit
PROGRAM := vector_add

.PHONY: run_hw run_sim run_hw_trace
run_hw: all
	$(BIN_DIR)/$(PROGRAM) $(ARGS)

run_sim: all
	$(K1_TOOLCHAIN_DIR)/bin/k1-pciesim-runner $(BIN_DIR)/$(PROGRAM) $(ARGS)

run_hw_trace: all
	$(K1_TOOLCHAIN_DIR)/bin/k1-opencl-trace -- $(BIN_DIR)/$(PROGRAM) $(ARGS)
