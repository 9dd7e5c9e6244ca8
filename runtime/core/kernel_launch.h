// One run of a kernel, whether the host or another kernel asked for it.
#pragma once

#include "runtime/core/booking.h"
#include "runtime/core/footprint.h"
#include "runtime/core/program.h"

namespace mppasim::core {

/// Where and when a launch may run, and whose it is.
struct LaunchSlot {
  Booking booking; ///< Its sequence is that of the host's command.
  std::span<const unsigned> units;
  // Only among kernels that enqueue kernels, as in results::StartingLaunch.
  std::uint64_t parent = 0;
  results::ClockId start = nullptr;
  results::ClockId family = nullptr;
};

struct LaunchOutcome {
  model::Interval interval;
  model::LaunchCost cost;
  std::vector<model::UnitBooking> bookings; ///< For each of `cost.units`.
};

/// Notes it as trouble if the real chip would refuse the groups. `line` is the kernel's, or 0.
void noteLargeGroups(const Device& device, const model::NdRange& range, const std::string& kernel,
                     unsigned line);

class KernelLaunch {
public:
  /// Throws if the kernel needs more stack or local memory than the device has.
  KernelLaunch(Context& context, Device& device, std::shared_ptr<const Build> build,
               const compiler::KernelInfo& info, abi::Launch launch);

  /// Throws if the settings demand an engine that can't take the kernel.
  void chooseEngine();
  /// Only after `chooseEngine`.
  [[nodiscard]] Footprint footprint() const;
  /// Runs it, and gives false if it was stopped before its end.
  bool perform(const LaunchSlot& slot, const exec::WaitHandler& onWaiting);
  /// Books its time, prints its output and records it. Throws if it was stopped.
  LaunchOutcome book(const LaunchSlot& slot);

  /// From 1, once it has started.
  [[nodiscard]] std::uint64_t number() const { return number_; }
  [[nodiscard]] Context& context() const { return *context_; }
  [[nodiscard]] Device& device() const { return *device_; }
  [[nodiscard]] const std::shared_ptr<const Build>& build() const { return build_; }
  [[nodiscard]] const compiler::KernelInfo& info() const { return *info_; }
  [[nodiscard]] abi::Launch& launch() { return launch_; }

private:
  [[nodiscard]] results::StartingLaunch describe(const LaunchSlot& slot);
  void bookHostTraffic(const results::HostTraffic& traffic, const Booking& command,
                       model::LaunchTiming& timing) const;

  Context* context_;
  Device* device_;
  std::shared_ptr<const Build> build_;
  const compiler::KernelInfo* info_;
  abi::Launch launch_;
  std::string fallbackReason_;
  const abi::KernelLayout* layout_ = nullptr;
  std::uint64_t number_ = 0;
  results::LaunchResult result_;
};

} // namespace mppasim::core
