// Linked into programs that are built with Kalray's makefile or flags. Started directly, they then
// find DEVICE on the first platform, as they would find the board. Whoever sets the variables
// beforehand, as `mppasim run` does, has the last word.
//
// It is a library beside the runtime or, with IN_PROGRAM, the object that libOpenCL.so brings
// along.
#include <dlfcn.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool isUnset(const char* variable) {
  const char* value = getenv(variable);
  return value == NULL || *value == '\0';
}

/// The folder of the runtime, or NULL. The caller frees it.
static char* libraryFolder(void) {
#ifdef IN_PROGRAM
  // Other programs may find that libOpenCL.so by accident, and must stay as they are.
  char* path = NULL;
  if (isUnset("KALRAY_TOOLCHAIN_DIR") ||
      asprintf(&path, "%s/lib", getenv("KALRAY_TOOLCHAIN_DIR")) < 0)
    return NULL;
#else
  Dl_info self;
  char* path = dladdr((void*)libraryFolder, &self) ? realpath(self.dli_fname, NULL) : NULL;
  if (path != NULL)
    *strrchr(path, '/') = '\0';
#endif
  return path;
}

__attribute__((constructor)) static void selectDevice(void) {
  char* folder = libraryFolder();
  char* runtime = NULL;
  if (folder != NULL && asprintf(&runtime, "%s/libmppasim.so", folder) >= 0) {
    if (isUnset("OCL_ICD_VENDORS") && access(runtime, R_OK) == 0) {
      setenv("OCL_ICD_VENDORS", runtime, true);   // ocl-icd takes a library here,
      setenv("OCL_ICD_FILENAMES", runtime, true); // and Khronos's loader here.
    }
    if (isUnset("MPPASIM_DEVICE"))
      setenv("MPPASIM_DEVICE", DEVICE, true);
    free(runtime);
  }
  free(folder);
}
