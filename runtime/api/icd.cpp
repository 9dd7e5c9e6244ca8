// What the ICD loader sees: three symbols and a table of all other entry points.

#include "device_sim/exec/group_debugger.h"
#include "runtime/api/entry.h"

namespace mppasim::api {

const cl_icd_dispatch& dispatchTable() {
  static const cl_icd_dispatch table = [] {
    cl_icd_dispatch filled{};
    for (const auto add :
         {addBufferEntries, addContextEntries, addDeviceEntries, addEventEntries,
          addImageCommandEntries, addImageEntries, addKernelEntries, addLaunchEntries,
          addMemoryEntries, addPipeEntries, addPlatformEntries, addProgramEntries, addQueueEntries,
          addSamplerEntries, addSubGroupEntries, addSvmEntries, addUnsupportedEntries})
      add(filled);
    core::setDispatchTable(&table);
    return filled;
  }();
  return table;
}

} // namespace mppasim::api

using mppasim::api::dispatchTable;

extern "C" {

/// For gdb.
[[gnu::visibility("default")]] void* mppasim_debugged_group = // NOLINT(*-identifier-naming)
    &mppasim::exec::debuggedGroup;

[[gnu::visibility("default")]] cl_int CL_API_CALL clIcdGetPlatformIDsKHR(cl_uint capacity,
                                                                         cl_platform_id* platforms,
                                                                         cl_uint* count) {
  return dispatchTable().clGetPlatformIDs(capacity, platforms, count);
}

[[gnu::visibility("default")]] cl_int CL_API_CALL clGetPlatformInfo(cl_platform_id platform,
                                                                    cl_platform_info name,
                                                                    size_t capacity, void* value,
                                                                    size_t* size) {
  return dispatchTable().clGetPlatformInfo(platform, name, capacity, value, size);
}

[[gnu::visibility("default")]] void* CL_API_CALL clGetExtensionFunctionAddress(const char* name) {
  return dispatchTable().clGetExtensionFunctionAddress(name);
}

} // extern "C"
