// The OpenCL device that an app runs on, and the ownership of OpenCL objects.
#pragma once

#include <CL/cl.h>

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace mppasim::apps {

/// Throws an `Error` that names `action` unless `status` is `CL_SUCCESS`.
void checkCl(cl_int status, std::string_view action);

template <auto Release>
struct Releaser {
  void operator()(auto* handle) const { Release(handle); }
};

template <typename Handle, auto Release>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Releaser<Release>>;
using OwnedQueue = Owned<cl_command_queue, clReleaseCommandQueue>;

/// Calls a clCreate function, whose last argument is for its status, and checks that.
auto* create(std::string_view action, auto function, const auto&... arguments) {
  cl_int status = CL_SUCCESS;
  auto* handle = function(arguments..., &status);
  checkCl(status, action);
  return handle;
}

/// Calls a clGet...Info function whose answer is a text.
std::string queryText(std::string_view action, auto function, const auto&... arguments) {
  std::size_t size = 0;
  checkCl(function(arguments..., 0, nullptr, &size), action);
  std::string text(size, '\0');
  checkCl(function(arguments..., size, text.data(), nullptr), action);
  return text.substr(0, text.find('\0'));
}

/// When a command started or ended, by its device's clock.
std::chrono::nanoseconds profiledTime(cl_event event, cl_profiling_info moment);
/// Enqueues a command, waits for it, and gives the time that it took on the device.
std::chrono::nanoseconds timeCommand(std::string_view action,
                                     const std::function<cl_int(cl_event*)>& enqueue);

/// How data reaches kernels. With shared virtual memory they are built as OpenCL C 2.0.
enum class Sharing : std::uint8_t { Copies, CoarseGrained, FineGrained };

/// The first devices of the first platform, its *boards*, in one context. Each has an in-order
/// queue that profiles. Queries describe the first.
class Device {
public:
  explicit Device(std::size_t boards = 1, Sharing sharing = Sharing::Copies);

  [[nodiscard]] std::size_t boards() const { return ids_.size(); }
  [[nodiscard]] cl_device_id id(std::size_t board = 0) const { return ids_[board]; }
  [[nodiscard]] cl_context context() const { return context_.get(); }
  [[nodiscard]] cl_command_queue queue(std::size_t board = 0) const { return queues_[board].get(); }

  [[nodiscard]] Sharing sharing() const { return sharing_; }
  [[nodiscard]] bool usesOpenCl2() const { return sharing_ != Sharing::Copies; }
  /// Throws unless the device has the kind of shared virtual memory that `flags` ask for.
  void requireSharedMemory(cl_svm_mem_flags flags) const;
  /// Kernels can enqueue others for as long as this lives.
  [[nodiscard]] OwnedQueue makeQueueOnDevice() const;

  /// Waits for the command that `enqueue` makes, and adds its time to that of all transfers.
  void transfer(std::string_view action, const std::function<cl_int(cl_event*)>& enqueue) const;
  [[nodiscard]] std::chrono::nanoseconds transferTime() const { return transferTime_; }

  /// Waits for the commands of all boards.
  void finish() const;
  /// Finishes, and then reads the first board's clock.
  [[nodiscard]] std::chrono::nanoseconds now() const;

  template <typename T>
  [[nodiscard]] T query(cl_device_info name) const {
    T value{};
    checkCl(clGetDeviceInfo(id(), name, sizeof value, &value, nullptr), "query the device");
    return value;
  }
  [[nodiscard]] std::string name() const;
  [[nodiscard]] std::size_t computeUnits() const {
    return query<cl_uint>(CL_DEVICE_MAX_COMPUTE_UNITS);
  }
  /// The size of the apps' work-groups: 16, or the largest power of two that the device allows.
  [[nodiscard]] std::size_t groupSize() const;

private:
  std::vector<cl_device_id> ids_;
  Owned<cl_context, clReleaseContext> context_;
  std::vector<OwnedQueue> queues_;
  Sharing sharing_;
  mutable std::chrono::nanoseconds transferTime_{};
};

} // namespace mppasim::apps
