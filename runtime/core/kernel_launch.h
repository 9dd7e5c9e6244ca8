// One run of a kernel, whether the host or another kernel asked for it.
#pragma once

#include "device_sim/results/what_if.h"
#include "runtime/core/program.h"

namespace mppasim::core {

/// Where and when a launch may run, and whose it is.
struct LaunchSlot {
  Nanoseconds ready = 0;
  std::uint64_t sequence = 0; ///< Of the host's command.
  unsigned depth = 0;         ///< How many kernels lie between it and the host.
  std::span<const unsigned> units;
  std::uint64_t parent = 0; ///< The `number` of the launch that enqueued it, if any.
  std::uint64_t number = nextNumber();

private:
  static std::uint64_t nextNumber();
};

struct LaunchOutcome {
  model::Interval interval;
  model::LaunchCost cost;
  std::vector<model::UnitBooking> bookings; ///< For each of `cost.units`.
};

class KernelLaunch {
public:
  /// Throws if the kernel needs more stack or local memory than the device has.
  KernelLaunch(Context& context, Device& device, std::shared_ptr<const Build> build,
               const compiler::KernelInfo& info, abi::Launch launch);

  /// Throws if the settings demand an engine that can't take the kernel.
  void chooseEngine();
  /// Runs it, books its time and records it. Throws if it was stopped.
  LaunchOutcome run(const LaunchSlot& slot);

  [[nodiscard]] Context& context() const { return *context_; }
  [[nodiscard]] Device& device() const { return *device_; }
  [[nodiscard]] const std::shared_ptr<const Build>& build() const { return build_; }
  [[nodiscard]] const compiler::KernelInfo& info() const { return *info_; }
  [[nodiscard]] abi::Launch& launch() { return launch_; }

private:
  [[nodiscard]] results::WhatIf experiment() const;
  void bookHostTraffic(const results::HostTraffic& traffic, std::uint64_t sequence,
                       model::LaunchTiming& timing) const;

  Context* context_;
  Device* device_;
  std::shared_ptr<const Build> build_;
  const compiler::KernelInfo* info_;
  abi::Launch launch_;
  std::string fallbackReason_;
};

} // namespace mppasim::core
