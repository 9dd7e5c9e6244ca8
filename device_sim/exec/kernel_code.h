// The host code that has been made for one kernel, and the choice of when to make more.
#pragma once

#include "device_sim/abi/launch.h"
#include "device_sim/codegen/jit.h"
#include "device_sim/exec/screen_choice.h"

#include <atomic>
#include <chrono>

namespace mppasim::exec {

/// Optimised code for a large kernel can take longer to make than the kernel will ever run. Such a
/// kernel starts on quick code, which gives the same results, counts and times.
class Warmup {
public:
  using Seconds = std::chrono::duration<double>;

  // In `KernelLayout::weight`.
  static constexpr std::uint64_t large = 4'000;
  static constexpr std::uint64_t huge = 24'000;

  explicit Warmup(std::uint64_t weight) : weight_(weight) {}

  /// Whether a launch should start on quick code.
  /// `mayLeaveLockstep` if the quick code may be for the fibers engine, which saves most.
  [[nodiscard]] bool isWarming(bool mayLeaveLockstep) const;
  /// How much longer quick code is the better bet. Thread-safe, as is `add`.
  [[nodiscard]] Seconds timeLeft() const;
  void add(Seconds launch) { spent_ += launch.count(); }

private:
  std::uint64_t weight_;
  std::atomic<double> spent_ = 0;
};

/// Not thread-safe.
class KernelCode {
public:
  /// `deviceIr` and `settings` must last as long as this is used.
  KernelCode(std::string_view deviceIr, const config::Settings& settings, std::string_view name,
             abi::Checking checking);

  [[nodiscard]] const abi::KernelLayout& layout() const { return layout_; }
  [[nodiscard]] abi::Checking checking() const { return checking_; }
  const codegen::WaveMapping& mappingFor(const model::Extent& local);
  /// The best code for the launch on its own engine.
  codegen::CodeKind kindFor(const abi::Launch& launch);
  Warmup& warmupFor(const codegen::Specialization& specialization);

  const codegen::HostCode& get(codegen::Jit& jit, const codegen::CodeKind& kind);
  /// Whether to run quick code in place of `best`. See `Warmup::isWarming`.
  bool startsQuick(codegen::Jit& jit, const codegen::CodeKind& best, bool mayLeaveLockstep);
  /// Whether `get` would be quick.
  bool has(codegen::Jit& jit, const codegen::CodeKind& kind);

  /// The size of the latest launch, if that was brief.
  std::atomic<std::uint64_t> briefItems = 0;
  ScreenChoice screen;

private:
  [[nodiscard]] codegen::Specialization specializationFor(const abi::Launch& launch) const;

  std::string_view deviceIr_;
  const config::Device& device_;
  abi::Checking checking_;
  abi::KernelLayout layout_;
  std::map<codegen::CodeKind, codegen::HostCode> code_;
  std::map<codegen::Specialization, Warmup> warmups_;
  /// The latest launch's. Working it out takes longer than a small launch.
  std::pair<model::Extent, codegen::WaveMapping> mapping_{};
};

} // namespace mppasim::exec
