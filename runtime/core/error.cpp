#include "runtime/core/error.h"

#include "runtime/core/context.h"
#include "runtime/core/misuse.h"
#include "runtime/core/platform.h"

#include <CL/cl_ext.h>

#include <cstdio>
#include <mutex>
#include <set>

namespace mppasim::core {
namespace {

std::string_view nameOfError(cl_int code) {
  switch (code) {
  case CL_DEVICE_NOT_FOUND: return "CL_DEVICE_NOT_FOUND";
  case CL_MEM_OBJECT_ALLOCATION_FAILURE: return "CL_MEM_OBJECT_ALLOCATION_FAILURE";
  case CL_OUT_OF_RESOURCES: return "CL_OUT_OF_RESOURCES";
  case CL_OUT_OF_HOST_MEMORY: return "CL_OUT_OF_HOST_MEMORY";
  case CL_PROFILING_INFO_NOT_AVAILABLE: return "CL_PROFILING_INFO_NOT_AVAILABLE";
  case CL_MEM_COPY_OVERLAP: return "CL_MEM_COPY_OVERLAP";
  case CL_IMAGE_FORMAT_MISMATCH: return "CL_IMAGE_FORMAT_MISMATCH";
  case CL_IMAGE_FORMAT_NOT_SUPPORTED: return "CL_IMAGE_FORMAT_NOT_SUPPORTED";
  case CL_BUILD_PROGRAM_FAILURE: return "CL_BUILD_PROGRAM_FAILURE";
  case CL_MAP_FAILURE: return "CL_MAP_FAILURE";
  case CL_MISALIGNED_SUB_BUFFER_OFFSET: return "CL_MISALIGNED_SUB_BUFFER_OFFSET";
  case CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST:
    return "CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST";
  case CL_COMPILE_PROGRAM_FAILURE: return "CL_COMPILE_PROGRAM_FAILURE";
  case CL_LINK_PROGRAM_FAILURE: return "CL_LINK_PROGRAM_FAILURE";
  case CL_DEVICE_PARTITION_FAILED: return "CL_DEVICE_PARTITION_FAILED";
  case CL_KERNEL_ARG_INFO_NOT_AVAILABLE: return "CL_KERNEL_ARG_INFO_NOT_AVAILABLE";
  case CL_INVALID_VALUE: return "CL_INVALID_VALUE";
  case CL_INVALID_DEVICE_TYPE: return "CL_INVALID_DEVICE_TYPE";
  case CL_INVALID_PLATFORM: return "CL_INVALID_PLATFORM";
  case CL_INVALID_DEVICE: return "CL_INVALID_DEVICE";
  case CL_INVALID_CONTEXT: return "CL_INVALID_CONTEXT";
  case CL_INVALID_QUEUE_PROPERTIES: return "CL_INVALID_QUEUE_PROPERTIES";
  case CL_INVALID_COMMAND_QUEUE: return "CL_INVALID_COMMAND_QUEUE";
  case CL_INVALID_HOST_PTR: return "CL_INVALID_HOST_PTR";
  case CL_INVALID_MEM_OBJECT: return "CL_INVALID_MEM_OBJECT";
  case CL_INVALID_IMAGE_FORMAT_DESCRIPTOR: return "CL_INVALID_IMAGE_FORMAT_DESCRIPTOR";
  case CL_INVALID_IMAGE_SIZE: return "CL_INVALID_IMAGE_SIZE";
  case CL_INVALID_SAMPLER: return "CL_INVALID_SAMPLER";
  case CL_INVALID_BINARY: return "CL_INVALID_BINARY";
  case CL_INVALID_BUILD_OPTIONS: return "CL_INVALID_BUILD_OPTIONS";
  case CL_INVALID_PROGRAM: return "CL_INVALID_PROGRAM";
  case CL_INVALID_PROGRAM_EXECUTABLE: return "CL_INVALID_PROGRAM_EXECUTABLE";
  case CL_INVALID_KERNEL_NAME: return "CL_INVALID_KERNEL_NAME";
  case CL_INVALID_KERNEL_DEFINITION: return "CL_INVALID_KERNEL_DEFINITION";
  case CL_INVALID_KERNEL: return "CL_INVALID_KERNEL";
  case CL_INVALID_ARG_INDEX: return "CL_INVALID_ARG_INDEX";
  case CL_INVALID_ARG_VALUE: return "CL_INVALID_ARG_VALUE";
  case CL_INVALID_ARG_SIZE: return "CL_INVALID_ARG_SIZE";
  case CL_INVALID_KERNEL_ARGS: return "CL_INVALID_KERNEL_ARGS";
  case CL_INVALID_WORK_DIMENSION: return "CL_INVALID_WORK_DIMENSION";
  case CL_INVALID_WORK_GROUP_SIZE: return "CL_INVALID_WORK_GROUP_SIZE";
  case CL_INVALID_WORK_ITEM_SIZE: return "CL_INVALID_WORK_ITEM_SIZE";
  case CL_INVALID_GLOBAL_OFFSET: return "CL_INVALID_GLOBAL_OFFSET";
  case CL_INVALID_EVENT_WAIT_LIST: return "CL_INVALID_EVENT_WAIT_LIST";
  case CL_INVALID_EVENT: return "CL_INVALID_EVENT";
  case CL_INVALID_OPERATION: return "CL_INVALID_OPERATION";
  case CL_INVALID_BUFFER_SIZE: return "CL_INVALID_BUFFER_SIZE";
  case CL_INVALID_GLOBAL_WORK_SIZE: return "CL_INVALID_GLOBAL_WORK_SIZE";
  case CL_INVALID_PROPERTY: return "CL_INVALID_PROPERTY";
  case CL_INVALID_IMAGE_DESCRIPTOR: return "CL_INVALID_IMAGE_DESCRIPTOR";
  case CL_INVALID_COMPILER_OPTIONS: return "CL_INVALID_COMPILER_OPTIONS";
  case CL_INVALID_LINKER_OPTIONS: return "CL_INVALID_LINKER_OPTIONS";
  case CL_INVALID_DEVICE_PARTITION_COUNT: return "CL_INVALID_DEVICE_PARTITION_COUNT";
  case CL_INVALID_PIPE_SIZE: return "CL_INVALID_PIPE_SIZE";
  case CL_INVALID_DEVICE_QUEUE: return "CL_INVALID_DEVICE_QUEUE";
  case CL_INVALID_SPEC_ID: return "CL_INVALID_SPEC_ID";
  case CL_PLATFORM_NOT_FOUND_KHR: return "CL_PLATFORM_NOT_FOUND_KHR";
  default: return "error";
  }
}

/// A program may repeat a refused call any number of times.
bool isNewMessage(const std::string& message) {
  constexpr std::size_t remembered = 4096;
  struct Seen {
    std::mutex mutex;
    std::set<std::string> messages;
  };
  static Seen& seen = *new Seen;
  const std::scoped_lock lock(seen.mutex);
  if (seen.messages.size() == remembered)
    seen.messages.clear();
  return seen.messages.insert(message).second;
}

cl_int codeOf(const std::exception& exception) {
  if (const auto* error = dynamic_cast<const Error*>(&exception))
    return error->code();
  return dynamic_cast<const std::bad_alloc*>(&exception) != nullptr ? CL_OUT_OF_HOST_MEMORY
                                                                    : CL_OUT_OF_RESOURCES;
}

void noteTrouble(results::TroubleLog& troubles, const std::exception& exception,
                 const std::string& message) {
  using enum results::Trouble::Kind;
  if (isFailedBuild(codeOf(exception)) || codeOf(exception) == CL_INVALID_BUILD_OPTIONS)
    troubles.add({FailedBuild, exception.what()});
  // Programs find out what a platform offers by asking.
  else if (dynamic_cast<const Noted*>(&exception) == nullptr &&
           dynamic_cast<const UnknownQuery*>(&exception) == nullptr)
    troubles.add({LastError, message});
}

void report(std::string_view operation, const std::exception& exception, Platform* platform,
            const Context* context) {
  const std::string message =
      fmt::format("{}: {}: {}", operation, nameOfError(codeOf(exception)), exception.what());
  const bool isRefusal = dynamic_cast<const Refusal*>(&exception) != nullptr;
  const bool isUnexpected = dynamic_cast<const Error*>(&exception) == nullptr;
  const bool isFinding =
      platform != nullptr && reportMisuse(*platform, operation, codeOf(exception),
                                          nameOfError(codeOf(exception)), exception);
  if (!isFinding && ((platform != nullptr && platform->settings().logApiErrors) ||
                     ((isRefusal || isUnexpected) && isNewMessage(message))))
    printError(message);
  if (platform != nullptr)
    noteTrouble(platform->troubles(), exception, message);
  if (context != nullptr)
    context->notify(message);
}

} // namespace

cl_int reportCurrentException(std::string_view operation, Platform* platform,
                              const Context* context) noexcept {
  try {
    try {
      throw;
    } catch (const std::exception& exception) {
      report(operation, exception, platform, context);
      return codeOf(exception);
    }
  } catch (...) {
    // There is no memory even for the message, or a host callback threw.
    return CL_OUT_OF_HOST_MEMORY;
  }
}

void printError(std::string_view message) {
  std::fprintf(stderr, "mppasim: error: %.*s\n", static_cast<int>(message.size()), message.data());
}

void printNoteOnce(const std::string& message) {
  if (isNewMessage(message))
    std::fprintf(stderr, "mppasim: note: %s\n", message.c_str());
}

} // namespace mppasim::core
