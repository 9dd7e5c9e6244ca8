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

cl_int failCall(const char* name, std::initializer_list<const void*> handles) noexcept {
  for (const void* handle : handles)
    if (const Ref<core::Object> object = core::Object::find(handle); object && object->owner())
      return core::reportCurrentException(name, thePlatform(), object->owner());
  return core::reportCurrentException(name, thePlatform(), nullptr);
}

} // namespace mppasim::api
