// Linked into programs that are built with Kalray's makefile or flags. Started directly, they then
// find mppa256-k1 on the first platform, as they would find the board. Whoever sets the variables
// beforehand, as `mppasim run` does, has the last word.
#include <dlfcn.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool isUnset(const char* variable) {
  const char* value = getenv(variable);
  return value == NULL || *value == '\0';
}

/// The runtime lies beside this library, wherever the two have been moved.
static void chooseOnlyPlatform(void) {
  Dl_info self;
  char* path = dladdr((void*)chooseOnlyPlatform, &self) ? realpath(self.dli_fname, NULL) : NULL;
  if (path == NULL)
    return;
  *strrchr(path, '/') = '\0';
  char* runtime = NULL;
  if (asprintf(&runtime, "%s/libmppasim.so", path) >= 0) {
    setenv("OCL_ICD_VENDORS", runtime, true);   // ocl-icd takes a library here,
    setenv("OCL_ICD_FILENAMES", runtime, true); // and Khronos's loader here.
    free(runtime);
  }
  free(path);
}

__attribute__((constructor)) static void selectDevice(void) {
  if (isUnset("OCL_ICD_VENDORS"))
    chooseOnlyPlatform();
  if (isUnset("MPPASIM_DEVICE"))
    setenv("MPPASIM_DEVICE", "mppa256-k1", true);
}
