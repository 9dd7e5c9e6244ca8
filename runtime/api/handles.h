// Between the host's handles and the runtime's objects.
#pragma once

#include "runtime/core/error.h"
#include "runtime/core/object.h"

#include <CL/cl.h>

#include <span>
#include <string_view>
#include <vector>

namespace mppasim::core {
class Device;
class Event;
class Kernel;
class Memory;
class Platform;
class Program;
class Queue;
class Sampler;
} // namespace mppasim::core

namespace mppasim::api {

using core::Error;
using core::Ref;
using core::require;

/// What a handle of some type names, and the error for one that doesn't.
template <typename T>
struct HandleType {
  using Object = T;
  cl_int error;
  std::string_view noun;
};

// clang-format off
constexpr HandleType<core::Platform> typeOf(cl_platform_id) { return {CL_INVALID_PLATFORM, "platform"}; }
constexpr HandleType<core::Device> typeOf(cl_device_id) { return {CL_INVALID_DEVICE, "device"}; }
constexpr HandleType<core::Context> typeOf(cl_context) { return {CL_INVALID_CONTEXT, "context"}; }
constexpr HandleType<core::Queue> typeOf(cl_command_queue) { return {CL_INVALID_COMMAND_QUEUE, "queue"}; }
constexpr HandleType<core::Memory> typeOf(cl_mem) { return {CL_INVALID_MEM_OBJECT, "memory object"}; }
constexpr HandleType<core::Sampler> typeOf(cl_sampler) { return {CL_INVALID_SAMPLER, "sampler"}; }
constexpr HandleType<core::Program> typeOf(cl_program) { return {CL_INVALID_PROGRAM, "program"}; }
constexpr HandleType<core::Kernel> typeOf(cl_kernel) { return {CL_INVALID_KERNEL, "kernel"}; }
constexpr HandleType<core::Event> typeOf(cl_event) { return {CL_INVALID_EVENT, "event"}; }
// clang-format on

template <typename T>
concept ClHandle = std::is_pointer_v<T> && requires(T handle) { typeOf(handle); };

template <ClHandle Handle>
using ObjectOf = typename decltype(typeOf(Handle{}))::Object;

/// Throws `error` unless `handle` names a live object of its type.
template <ClHandle Handle>
Ref<ObjectOf<Handle>> resolve(Handle handle, cl_int error = typeOf(Handle{}).error) {
  auto object = core::Object::find(handle).template as<ObjectOf<Handle>>();
  require(handle != nullptr, error, "the {} is NULL", typeOf(handle).noun);
  require(static_cast<bool>(object), error, "{} is no {} of this platform, or has been released",
          static_cast<const void*>(handle), typeOf(handle).noun);
  return object;
}

/// Throws `listError` if the count and the list don't agree about being empty.
template <ClHandle Handle>
std::vector<Ref<ObjectOf<Handle>>> resolveList(cl_uint count, const Handle* handles,
                                               cl_int listError = CL_INVALID_VALUE,
                                               cl_int error = typeOf(Handle{}).error) {
  require((count == 0) == (handles == nullptr), listError,
          "the {} list is {}NULL but has length {}", typeOf(Handle{}).noun,
          handles == nullptr ? "" : "not ", count);
  std::vector<Ref<ObjectOf<Handle>>> objects;
  for (Handle handle : std::span(handles, count))
    objects.push_back(resolve(handle, error));
  return objects;
}

template <ClHandle Handle>
Handle handleOf(const ObjectOf<Handle>* object) {
  return object == nullptr ? nullptr : reinterpret_cast<Handle>(object->handle());
}

template <ClHandle Handle>
std::vector<Handle> handlesOf(const std::vector<Ref<ObjectOf<Handle>>>& objects) {
  std::vector<Handle> handles;
  handles.reserve(objects.size());
  for (const auto& object : objects)
    handles.push_back(handleOf<Handle>(object.get()));
  return handles;
}

/// Gives the host its first reference to a new object.
template <ClHandle Handle>
Handle handOut(const Ref<ObjectOf<Handle>>& object) {
  object->retainForHost();
  return handleOf<Handle>(object.get());
}

template <ClHandle Handle>
void retain(Handle handle) {
  resolve(handle)->retainForHost();
}

template <ClHandle Handle>
void release(Handle handle) {
  require(resolve(handle)->releaseForHost(), typeOf(handle).error,
          "the {} was released more often than it was retained", typeOf(handle).noun);
}

template <ClHandle Handle>
void setDestructorCallback(Handle handle, void(CL_CALLBACK* callback)(Handle, void*),
                           void* userData) {
  const auto object = resolve(handle);
  require(callback != nullptr, CL_INVALID_VALUE, "the callback is NULL");
  object->destructorCallbacks().add(
      object->owner()->asCallback([=] { callback(handle, userData); }));
}

inline void requireCallbackForData(bool hasCallback, const void* userData) {
  require(hasCallback || userData == nullptr, CL_INVALID_VALUE,
          "there is user data but no callback");
}

} // namespace mppasim::api
