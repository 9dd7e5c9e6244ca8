// The entry points of optional features that the device lacks.

#include "runtime/api/entry.h"

#include <tuple>

namespace mppasim::api {
namespace {

/// Fills `slot` with a function that fails in the way that its signature allows.
template <Name name, Name feature, cl_int error = CL_INVALID_OPERATION, typename Result,
          typename... Arguments>
void refuse(Result(CL_API_CALL*& slot)(Arguments...)) {
  slot = [](Arguments... arguments) -> Result {
    const auto fail = [] {
      throw Error(error, "the device doesn't support {}", feature.letters.data());
    };
    const cl_int status = guard(name.letters.data(), fail, arguments...);
    const auto last = std::get<sizeof...(Arguments) - 1>(std::tuple(arguments...));
    if constexpr (std::is_same_v<Result, cl_int>) {
      return status;
    } else {
      if constexpr (std::is_same_v<decltype(last), cl_int* const>)
        storeIfWanted(last, status);
      return Result();
    }
  };
}

// Outside Windows the Direct3D slots have no types, and no loader calls them.
cl_int CL_API_CALL failDirect3dCall() { return CL_INVALID_OPERATION; }
cl_mem CL_API_CALL failDirect3dCreation() { return nullptr; }

} // namespace

void addUnsupportedEntries(cl_icd_dispatch& table) {
  refuse<"clSetProgramReleaseCallback", "program-scope destructors">(
      table.clSetProgramReleaseCallback);

  constexpr Name timers = "timers shared by the host and the device";
  refuse<"clGetDeviceAndHostTimer", timers>(table.clGetDeviceAndHostTimer);
  refuse<"clGetHostTimer", timers>(table.clGetHostTimer);

  refuse<"clSetCommandQueueProperty", "changing a queue's properties">(
      table.clSetCommandQueueProperty);

  constexpr Name fission = "cl_ext_device_fission; clCreateSubDevices replaces it";
  refuse<"clCreateSubDevicesEXT", fission>(table.clCreateSubDevicesEXT);
  refuse<"clRetainDeviceEXT", fission>(table.clRetainDeviceEXT);
  refuse<"clReleaseDeviceEXT", fission>(table.clReleaseDeviceEXT);

  constexpr Name graphics = "sharing with graphics APIs";
  refuse<"clCreateFromGLBuffer", graphics>(table.clCreateFromGLBuffer);
  refuse<"clCreateFromGLTexture", graphics>(table.clCreateFromGLTexture);
  refuse<"clCreateFromGLTexture2D", graphics>(table.clCreateFromGLTexture2D);
  refuse<"clCreateFromGLTexture3D", graphics>(table.clCreateFromGLTexture3D);
  refuse<"clCreateFromGLRenderbuffer", graphics>(table.clCreateFromGLRenderbuffer);
  refuse<"clGetGLObjectInfo", graphics>(table.clGetGLObjectInfo);
  refuse<"clGetGLTextureInfo", graphics>(table.clGetGLTextureInfo);
  refuse<"clEnqueueAcquireGLObjects", graphics>(table.clEnqueueAcquireGLObjects);
  refuse<"clEnqueueReleaseGLObjects", graphics>(table.clEnqueueReleaseGLObjects);
  refuse<"clGetGLContextInfoKHR", graphics>(table.clGetGLContextInfoKHR);
  refuse<"clCreateEventFromGLsyncKHR", graphics>(table.clCreateEventFromGLsyncKHR);
  refuse<"clCreateFromEGLImageKHR", graphics>(table.clCreateFromEGLImageKHR);
  refuse<"clEnqueueAcquireEGLObjectsKHR", graphics>(table.clEnqueueAcquireEGLObjectsKHR);
  refuse<"clEnqueueReleaseEGLObjectsKHR", graphics>(table.clEnqueueReleaseEGLObjectsKHR);
  refuse<"clCreateEventFromEGLSyncKHR", graphics>(table.clCreateEventFromEGLSyncKHR);

  for (void** slot :
       {&table.clGetDeviceIDsFromD3D10KHR, &table.clEnqueueAcquireD3D10ObjectsKHR,
        &table.clEnqueueReleaseD3D10ObjectsKHR, &table.clGetDeviceIDsFromD3D11KHR,
        &table.clEnqueueAcquireD3D11ObjectsKHR, &table.clEnqueueReleaseD3D11ObjectsKHR,
        &table.clGetDeviceIDsFromDX9MediaAdapterKHR, &table.clEnqueueAcquireDX9MediaSurfacesKHR,
        &table.clEnqueueReleaseDX9MediaSurfacesKHR})
    *slot = reinterpret_cast<void*>(failDirect3dCall);
  for (void** slot : {&table.clCreateFromD3D10BufferKHR, &table.clCreateFromD3D10Texture2DKHR,
                      &table.clCreateFromD3D10Texture3DKHR, &table.clCreateFromD3D11BufferKHR,
                      &table.clCreateFromD3D11Texture2DKHR, &table.clCreateFromD3D11Texture3DKHR,
                      &table.clCreateFromDX9MediaSurfaceKHR})
    *slot = reinterpret_cast<void*>(failDirect3dCreation);
}

} // namespace mppasim::api
