// The one interface through which tools watch a run: the log, the trace, the tuner and the checker.
#pragma once

#include "device_sim/abi/kernel_layout.h"
#include "device_sim/abi/launch.h"
#include "device_sim/results/finding.h"
#include "device_sim/results/launch_result.h"
#include "device_sim/results/program_name.h"
#include "device_sim/results/records.h"
#include "device_sim/support/box.h"

#include <functional>
#include <memory>

namespace mppasim::results {

/// Names a logical clock, such as the host's, a queue's or a command's. What clocks learn from each
/// other is the order that OpenCL guarantees, whatever order the commands happened to run in.
using ClockId = const void*;

enum class Access : std::uint8_t {
  None, ///< The command concerns the memory, but neither needs nor changes what it holds.
  Read,
  ReadWrite, ///< It may read and write any of the bytes.
  Overwrite, ///< It replaces all of them.
};

/// A box of bytes that a command uses.
struct BoxUse {
  PitchedPointer place;
  BoxSize shape;
  Access access = Access::None;
  bool isMappedForWriting = false; ///< Of a map or an unmap.

  [[nodiscard]] bool reads() const { return access == Access::Read || access == Access::ReadWrite; }
  [[nodiscard]] bool writes() const {
    return access == Access::ReadWrite || access == Access::Overwrite;
  }
};

struct CommandType {
  enum Effect : std::uint8_t { Other, Launch, NativeKernel, Map, Unmap, Migration, Barrier };

  std::string_view name;     ///< As in "read_buffer".
  std::string_view function; ///< The one that enqueues it.
  Effect effect = Other;
};

struct QueuePosition {
  std::uint64_t queue = 0;  ///< From 1, in the order of the queues' first commands.
  std::uint64_t number = 0; ///< From 1, in the order of enqueueing.
};

struct EndedCommand {
  struct Awaited {
    std::uint64_t sequence = 0;
    QueuePosition position;
  };

  CommandType type;
  std::uint64_t sequence = 0; ///< Grows in the order of enqueueing.
  QueuePosition position;
  unsigned board = 0;
  bool isInOrder = true;
  int status = 0; ///< Negative if it failed.
  Nanoseconds queued = 0;
  model::Interval interval;
  ClockId clock = nullptr;       ///< It has learnt from all that the command waited for.
  std::vector<Awaited> waitsFor; ///< The commands of its wait list.
  /// Empty for a launch, since only its probes can see what it really touches.
  std::vector<std::pair<abi::BufferArgument, BoxUse>> uses;
};

struct KernelFacts {
  std::span<std::byte> variables; ///< The program-scope ones.
  std::vector<std::string> parameterNames;
  Bytes localMemory = 0; ///< That of its variables, without its arguments'.
  bool requiresGroupSize = false;
  bool hasVariables = false;   ///< Some of `variables` aren't constant.
  bool hostKnowsPages = false; ///< It has asked about the pages, and may have adapted to them.
};

/// A launch that is about to run. An observer may attach probes or a checker to `input`.
struct StartingLaunch {
  abi::Launch& input;
  const std::string& kernel;
  const abi::KernelLayout& layout;
  const std::shared_ptr<const std::string>& deviceIr;
  const ProgramName& program;
  std::uint64_t sequence = 0; ///< Of the host's command.
  std::uint64_t number = 0;   ///< From 1, within the process.
  std::uint64_t parent = 0;   ///< The number of the launch that enqueued it, if any.
  // Only among kernels that enqueue kernels: what it follows, and what its children have done.
  ClockId start = nullptr;
  ClockId family = nullptr;
  // These take too long to work out for every launch.
  std::function<KernelFacts()> facts;
  std::function<std::vector<std::pair<std::string, std::string>>()> sourcesByName;
  /// Runs the same code with other input, unseen by observers. Only in `launchPerformed`.
  std::function<LaunchResult(const abi::Launch&)> runCopy;

  /// Calls `visit` with each buffer that the kernel may write, and with its parameter if it has
  /// one.
  void forEachOutput(auto visit) const {
    const auto visitIfAny = [&](const abi::BufferArgument* buffer,
                                std::optional<unsigned> parameter) {
      if (buffer != nullptr && buffer->allocation != 0)
        visit(*buffer, parameter);
    };
    for (const abi::RegionInfo& region : layout.regions)
      if (region.parameter && !region.isOnlyRead)
        visitIfAny(bufferOf(input.arguments[*region.parameter]), region.parameter);
    if (layout.followsPointers)
      for (const auto reachable : {input.sharedMemory, input.inherited})
        for (const abi::ReachableBuffer& shared : reachable)
          visitIfAny(&shared.buffer, std::nullopt);
  }
};

/// A launch that has run and has its place on the timeline.
struct EndedLaunch {
  const StartingLaunch& launch;
  const LaunchRecord& record;
  const model::LaunchCost& cost;
  /// One for each of `cost.units`, if the launch had a probe.
  std::span<const model::UnitBooking> bookings;
  bool completed = true;
};

/// Commands end one at a time. Calls come from any thread, and while a kernel waits, its children
/// and other commands may start and end. In a plain run, launches also start side by side.
class Observer {
public:
  virtual ~Observer() = default;

  /// `holdsData` if the host has given it contents, or may do so unseen.
  virtual void allocated(const abi::BufferArgument& /*memory*/, bool /*holdsData*/) {}
  virtual void freed(std::uint64_t /*allocation*/) {}

  /// All that happened before `earlier` now happens before `later`.
  virtual void ordered(ClockId /*earlier*/, ClockId /*later*/) {}
  /// The host has found an event complete in a query, which guarantees no order.
  virtual void polled(ClockId /*event*/, ClockId /*host*/) {}
  /// The host has blocked until this clock's commands had ended.
  virtual void awaited(ClockId) {}
  virtual void clockDestroyed(ClockId) {}
  /// The program has made sure that a queue's commands up to this one reach the device.
  virtual void flushed(QueuePosition) {}

  /// An executable has been built.
  virtual void built(const ProgramName&) {}

  virtual void launchStarting(const StartingLaunch&) {}
  // These two are left out for a launch that could not start.
  /// It has run, but has no place on the timeline yet.
  virtual void launchPerformed(const StartingLaunch&, const LaunchResult&) {}
  virtual void launchEnded(const EndedLaunch&) {}
  virtual void transferred(const TransferRecord&) {}
  /// Comes before the program can learn of the end.
  virtual void commandEnded(const EndedCommand&) {}

  /// A finding is a repeat if one of its kind has been reported at the same place.
  virtual void found(const Finding&, bool /*isRepeat*/) {}

  /// The process is exiting: first what runs is asked to stop, and then the results are written.
  virtual void cancel() {}
  virtual void finish() {}
};

} // namespace mppasim::results
