/* Makefiles for Coolidge link with -L$(KALRAY_TOOLCHAIN_DIR)/lib -lOpenCL. This linker script gives
 * them the system's loader, and an object that selects the device when the program starts. */
INPUT(mppasim-coolidge.o -l:libOpenCL.so.1)
