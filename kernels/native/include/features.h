// The host's C++ library includes this.
#define __GLIBC_PREREQ(major, minor) 0
