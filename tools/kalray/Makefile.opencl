# Builds OpenCL host programs from makefiles that were written for Kalray's first toolchain:
#
#   host-bin := a b
#   a-srcs := a.c common.c
#   a-cflags := -DFAST
#   b-srcs := b.cpp common.c
#   include $(K1_TOOLCHAIN_DIR)/share/make/Makefile.opencl
#
# mppasim's docs/reference/kalray.md lists the variables that it reads.

# MAKEFILE_LIST can't hold a path with a space. The variable can, written as "\ ".
mppa.root := $(or $(K1_TOOLCHAIN_DIR),$(dir $(lastword $(MAKEFILE_LIST)))../..)
mppa.makefile := Makefile.opencl
mppa.package := opencl

include $(mppa.root)/share/make/mppasim.mk
