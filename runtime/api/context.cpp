#include "runtime/core/context.h"

#include "runtime/api/entry.h"
#include "runtime/api/info.h"
#include "runtime/api/platform.h"
#include "runtime/api/properties.h"

namespace mppasim::api {
namespace {

using ErrorCallback = void(CL_CALLBACK*)(const char*, const void*, size_t, void*);
using ContextProperties = Properties<cl_context_properties>;

ContextProperties parseContextProperties(const cl_context_properties* list) {
  ContextProperties properties(list, {CL_CONTEXT_PLATFORM, CL_CONTEXT_INTEROP_USER_SYNC},
                               CL_INVALID_PROPERTY);
  if (const auto platform = properties.find(CL_CONTEXT_PLATFORM))
    resolve(reinterpret_cast<cl_platform_id>(*platform));
  const auto userSync = properties.find(CL_CONTEXT_INTEROP_USER_SYNC).value_or(CL_FALSE);
  require(userSync == CL_FALSE || userSync == CL_TRUE, CL_INVALID_PROPERTY,
          "CL_CONTEXT_INTEROP_USER_SYNC is {}, not CL_TRUE or CL_FALSE", userSync);
  return properties;
}

core::Context::Listener listenerFor(ErrorCallback callback, void* userData) {
  requireCallbackForData(callback != nullptr, userData);
  if (callback == nullptr)
    return nullptr;
  return [=](const std::string& message) { callback(message.c_str(), nullptr, 0, userData); };
}

cl_context createContext(const cl_context_properties* list, cl_uint deviceCount,
                         const cl_device_id* handles, ErrorCallback callback, void* userData) {
  const ContextProperties properties = parseContextProperties(list);
  core::Devices devices = core::withoutRepeats(resolveList(deviceCount, handles));
  require(!devices.empty(), CL_INVALID_VALUE, "a context needs a device");
  thePlatform()->warnOfChangedVariables();
  return handOut<cl_context>(core::Object::make<core::Context>(
      std::move(devices), properties.list(), listenerFor(callback, userData)));
}

cl_context createContextFromType(const cl_context_properties* list, cl_device_type type,
                                 ErrorCallback callback, void* userData) {
  const ContextProperties properties = parseContextProperties(list);
  core::Context::Listener listener = listenerFor(callback, userData);
  return handOut<cl_context>(core::Object::make<core::Context>(
      devicesOfType(*resolvePlatform(nullptr), type), properties.list(), std::move(listener)));
}

Info contextInfo(const core::Context& context, cl_context_info name) {
  switch (name) {
  case CL_CONTEXT_REFERENCE_COUNT: return Info::of<cl_uint>(context.hostReferences());
  case CL_CONTEXT_NUM_DEVICES: return Info::of<cl_uint>(context.devices().size());
  case CL_CONTEXT_DEVICES: return Info::handles<cl_device_id>(context.devices());
  case CL_CONTEXT_PROPERTIES: return Info::list<cl_context_properties>(context.properties());
  default: failUnknownQuery(name);
  }
}

} // namespace

void addContextEntries(cl_icd_dispatch& table) {
  table.clCreateContext = entry<"clCreateContext", createContext>;
  table.clCreateContextFromType = entry<"clCreateContextFromType", createContextFromType>;
  table.clRetainContext = entry<"clRetainContext", retain<cl_context>>;
  table.clReleaseContext = entry<"clReleaseContext", release<cl_context>>;
  table.clGetContextInfo = entry<"clGetContextInfo", query<cl_context, contextInfo>>;
  table.clSetContextDestructorCallback =
      entry<"clSetContextDestructorCallback", setDestructorCallback<cl_context>>;
}

} // namespace mppasim::api
