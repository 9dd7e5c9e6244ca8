// What kernels that enqueue kernels ask of the OpenCL runtime.
#pragma once

#include "device_sim/abi/launch.h"

#include <optional>
#include <span>
#include <string_view>

namespace mppasim::abi {

/// A work-item at its call.
class Caller {
public:
  model::Extent group{};
  unsigned item = 0; ///< Its linear local id.
  unsigned unit = 0; ///< As in `model::UnitCost`.
  Cycles cycles = 0; ///< On its unit's clock.
  std::string_view file;
  unsigned line = 0;

  /// The buffer that the address is in or near, pointing there.
  [[nodiscard]] virtual BufferArgument bufferAt(std::uint64_t address) const = 0;
  /// The image or pipe that a handle of the calling kernel's stands for, if any.
  [[nodiscard]] virtual std::optional<ImageArgument> objectOf(std::uint64_t handle) const = 0;

protected:
  ~Caller() = default;
};

/// The block of an `enqueue_kernel`, unchecked.
struct ChildRequest {
  std::uint32_t kernel = 0;
  model::NdRange range; ///< With a local size of 0 if it is left to the runtime.
  std::vector<std::byte> literal;
  std::vector<Bytes> localSizes;
};

struct EnqueueRequest {
  std::uint64_t queue = 0;
  std::uint32_t flags = 0;
  bool wantsEvent = false;
  std::optional<std::vector<std::uint64_t>> waitList; ///< Empty if its pointer and count disagree.
  std::optional<ChildRequest> child;                  ///< Empty for a marker.
};

/// One launch's end of the runtime. Its units call it from their threads.
class DeviceRuntime {
public:
  /// Gives a negative error, or the new event if one is wanted, or 0.
  virtual std::int64_t enqueue(const Caller& caller, EnqueueRequest request) = 0;
  /// A call that has no result in OpenCL C gives 1 if the event doesn't suit it, and otherwise 0.
  virtual std::uint64_t ask(const Caller& caller, RuntimeQuestion question, std::uint64_t event,
                            std::uint64_t value) = 0;
  /// A unit spins, perhaps for a child. Runs those that can start, and gives the time on the
  /// unit's clock at which they have ended, or 0.
  virtual Cycles runChildren() = 0;

protected:
  ~DeviceRuntime() = default;
};

} // namespace mppasim::abi
