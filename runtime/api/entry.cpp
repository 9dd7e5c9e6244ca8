#include "runtime/api/entry.h"

#include "runtime/api/platform.h"
#include "runtime/core/process.h"

namespace mppasim::api {

bool isUsableProcess() {
  if (core::enterRuntime())
    return true;
  static std::atomic_flag told;
  if (!told.test_and_set())
    core::printError("this process was forked after its parent had made an OpenCL context, so all "
                     "its OpenCL calls fail; fork earlier, or exec a new program");
  return false;
}

void noteSuccess(const char* name) {
  constexpr auto lastError = results::Trouble::Kind::LastError;
  core::Platform* const platform = thePlatform();
  if (platform == nullptr || !platform->troubles().isStanding(lastError))
    return;
  // A program that gives up may still ask why, wait, and release what it has.
  for (const char* work : {"clEnqueue", "clCreate", "clBuild", "clCompile", "clLink"})
    if (std::string_view(name).starts_with(work))
      platform->troubles().withdraw(lastError);
}

cl_int failCall(const char* name, std::initializer_list<const void*> handles) noexcept {
  for (const void* handle : handles)
    if (const Ref<core::Object> object = core::Object::find(handle); object && object->owner())
      return core::reportCurrentException(name, thePlatform(), object->owner());
  return core::reportCurrentException(name, thePlatform(), nullptr);
}

} // namespace mppasim::api
