#include "runtime/core/launch_tree.h"

#include "device_sim/model/dispatch.h"
#include "runtime/core/child_commands.h"
#include "runtime/core/child_launch.h"
#include "runtime/core/error.h"
#include "runtime/core/limits.h"
#include "runtime/core/simulator.h"

#include <algorithm>
#include <iterator>
#include <sstream>

namespace mppasim::core {
namespace {

using abi::ChildStart;
using abi::RuntimeQuestion;
using ChildPointer = ChildCommand::Pointer;

bool hasDebugOption(const Build& build) {
  std::istringstream words(build.options);
  const std::istream_iterator<std::string> end;
  return std::find(std::istream_iterator<std::string>(words), end, "-g") != end;
}

/// What all launches under one command of the host's share. `mutex` guards all that changes.
struct Tree {
  struct QueueRoom {
    Bytes size = 0;
    Bytes used = 0;
  };

  Booking booking; ///< The host's command's.
  const exec::WaitHandler& onWaiting;
  std::uint64_t defaultQueue = 0;
  bool tellsReasons = false;
  std::vector<abi::ReachableBuffer> buffers; ///< The arguments of the host's launch.

  std::mutex mutex;
  ChildCommands commands;
  std::map<std::uint64_t, QueueRoom> queues;
  bool ranAway = false;

  /// Runs commands until none can start. Gives when the last one ends, or 0.
  Nanoseconds drain(std::span<const unsigned> units);
};

/// A running kernel's end of the tree.
class Parent final : public abi::DeviceRuntime {
public:
  Parent(Tree& tree, ChildPointer command, KernelLaunch kernel, std::span<const unsigned> units)
      : tree_(tree), command_(std::move(command)), kernel_(std::move(kernel)), units_(units) {}

  model::Interval run() {
    kernel_.launch().runtime = this;
    if (command_->depth != 0) {
      kernel_.launch().inherited = tree_.buffers;
      kernel_.chooseEngine();
    }
    const LaunchSlot slot{tree_.booking.from(command_->ready.time()), units_,
                          command_->parentLaunch, command_->ready.id(), command_->complete.id()};
    kernel_.perform(slot, tree_.onWaiting);
    std::unique_lock booking(kernel_.context().simulator().bookingMutex);
    const LaunchOutcome outcome = kernel_.book(slot);
    booking.unlock();

    const std::scoped_lock lock(tree_.mutex);
    require(!tree_.ranAway, CL_OUT_OF_RESOURCES, "child kernels were nested more than {} deep",
            limits::childDepth);
    carryOut(std::move(calls_), [&](const Call& call) {
      const auto chunk = std::ranges::find(outcome.cost.units, call.unit, &model::UnitCost::unit);
      const model::Interval& onUnit = outcome.bookings[chunk - outcome.cost.units.begin()].interval;
      if (call.start == ChildStart::AtOnce)
        return onUnit.start + timeOnUnit(call.cycles);
      return call.start == ChildStart::AfterGroup ? onUnit.end : outcome.interval.end;
    });
    return outcome.interval;
  }

  std::int64_t enqueue(const abi::Caller& caller, abi::EnqueueRequest request) override {
    const std::scoped_lock lock(tree_.mutex);
    try {
      return admit(caller, request);
    } catch (const Error& error) {
      report(caller,
             fmt::format("{} fails: {}", request.child ? "enqueue_kernel" : "enqueue_marker",
                         error.what()));
      return tree_.tellsReasons ? error.code() : EnqueueFailure;
    }
  }

  std::uint64_t ask(const abi::Caller& caller, RuntimeQuestion question, std::uint64_t event,
                    std::uint64_t value) override {
    const std::scoped_lock lock(tree_.mutex);
    const ChildPointer command = tree_.commands.find(event);
    switch (question) {
    case RuntimeQuestion::DefaultQueue: return tree_.defaultQueue;
    case RuntimeQuestion::LargestGroup: return chip().maxWorkGroupSize;
    case RuntimeQuestion::FullGroup: return fullGroupSize(chip());
    case RuntimeQuestion::CreateEvent: return makeUserEvent(caller);
    case RuntimeQuestion::IsEvent: return command != nullptr ? 1 : 0;
    case RuntimeQuestion::RetainEvent: tree_.commands.retain(event); break;
    case RuntimeQuestion::ReleaseEvent: tree_.commands.release(event); break;
    case RuntimeQuestion::SetEvent:
      if (!command || !command->isUserEvent || std::exchange(command->wasSet, true))
        return 1;
      command->hasFailed = static_cast<cl_int>(value) < 0;
      note(caller, command, ChildStart::AtOnce, {});
      break;
    case RuntimeQuestion::ProfileEvent:
      if (const abi::BufferArgument at = caller.bufferAt(value); command && at.allocation != 0)
        ChildCommands::profile(*command, at.allocationData + at.origin + at.pointerOffset);
      break;
    }
    return command ? 0 : 1;
  }

  /// The parent has no place on the timeline yet, so it is taken to have started when it was ready,
  /// and its children get the units that it leaves free.
  Cycles runChildren() override {
    // A mutex won't do, since other fibers of this thread run while a child does.
    if (isRunningChildren_.exchange(true))
      return 0;
    const Cycles cycles = hasNewCalls_.exchange(false) ? runNewChildren() : 0;
    isRunningChildren_ = false; // An exception ends the launch.
    return cycles;
  }

private:
  Cycles runNewChildren() {
    std::vector<unsigned> free(units_.begin(), units_.end());
    for (const model::Chunk& chunk :
         model::dispatch(kernel_.launch().range.groups(), units_.size(), chip().dispatch.split)
             .chunks)
      std::erase(free, units_[chunk.unit]);
    if (free.empty())
      return 0;
    {
      const std::scoped_lock lock(tree_.mutex);
      std::vector<Call> due;
      for (Call& call : std::exchange(calls_, {}))
        (call.start == ChildStart::AtOnce ? due : calls_).push_back(std::move(call));
      carryOut(std::move(due),
               [&](const Call& call) { return command_->ready.time() + timeOnUnit(call.cycles); });
    }
    const Nanoseconds start = command_->ready.time() + timeOnUnit(0);
    return (std::max(tree_.drain(free), start) - start) * chip().clockMhz / 1000;
  }

  /// An enqueue, or the setting of a user event. Its time is known once the launch is booked.
  struct Call {
    std::array<std::uint64_t, 5> order; ///< The same however the host ran the work-items.
    unsigned unit;
    Cycles cycles;
    ChildStart start;
    ChildPointer command;
    std::vector<ChildPointer> waitList;
  };

  [[nodiscard]] const config::Device& chip() const { return kernel_.device().chip(); }
  [[nodiscard]] results::Observers& observers() const { return kernel_.context().observers(); }

  [[nodiscard]] Nanoseconds timeOnUnit(Cycles cycles) const {
    return chip().latencies.launch + cycles * 1000 / chip().clockMhz;
  }

  std::int64_t admit(const abi::Caller& caller, const abi::EnqueueRequest& request) {
    const auto room = tree_.queues.find(request.queue);
    require(room != tree_.queues.end(), InvalidQueue, "{}",
            request.queue == 0
                ? "the queue is null; the host has made no default queue on the device"
                : "the queue is neither the default one nor a kernel argument");
    require(request.flags <= static_cast<unsigned>(ChildStart::AfterGroup), EnqueueFailure,
            "{} is none of the CLK_ENQUEUE_FLAGS", request.flags);
    std::vector<ChildPointer> waitList = resolveWaitList(request);
    const auto child = std::make_shared<ChildCommand>(observers());
    child->parentLaunch = kernel_.number();
    child->depth = command_->depth + 1;
    if (request.child)
      child->kernel = launchOfBlock(kernel_, caller, *request.child);
    tree_.ranAway |= child->depth > limits::childDepth;
    require(!tree_.ranAway, OutOfResources,
            "kernels are nested more than {} deep, so the host's command is ended",
            limits::childDepth);
    require(!request.wantsEvent || tree_.commands.eventCount() < limits::deviceEvents, NoEventLeft,
            "all {} events on the device are in use", limits::deviceEvents);

    child->queue = request.queue;
    child->bytesInQueue =
        limits::deviceCommandBytes + (request.child ? request.child->literal.size() : 0);
    if (auto& [size, used] = room->second; child->bytesInQueue > size - used) {
      tree_.commands.preferDepth();
      throw Error(QueueFull,
                  "the queue on the device is full: waiting commands take {} of its {} "
                  "bytes (CL_QUEUE_SIZE), and this one needs {}",
                  used, size, child->bytesInQueue);
    }
    room->second.used += child->bytesInQueue;
    child->parent = command_;
    ++command_->unfinished;
    note(caller, child, static_cast<ChildStart>(request.flags), std::move(waitList));
    return request.wantsEvent ? static_cast<std::int64_t>(tree_.commands.makeEvent(child)) : 0;
  }

  [[nodiscard]] std::vector<ChildPointer>
  resolveWaitList(const abi::EnqueueRequest& request) const {
    if (!request.waitList)
      throw Error(InvalidWaitList, "the wait list doesn't have the given number of events");
    require(request.child || !request.waitList->empty(), InvalidWaitList, "the wait list is empty");
    std::vector<ChildPointer> commands;
    for (const std::uint64_t event : *request.waitList) {
      commands.push_back(tree_.commands.find(event));
      require(commands.back() != nullptr, InvalidWaitList,
              "entry {} of the wait list is not a live event", commands.size() - 1);
    }
    return commands;
  }

  std::uint64_t makeUserEvent(const abi::Caller& caller) {
    if (tree_.commands.eventCount() < limits::deviceEvents) {
      const auto event = std::make_shared<ChildCommand>(observers());
      event->isUserEvent = true;
      return tree_.commands.makeEvent(event);
    }
    report(caller, fmt::format("create_user_event fails: all {} events on the device are in use",
                               limits::deviceEvents));
    return abi::NullEvent;
  }

  void note(const abi::Caller& caller, ChildPointer command, ChildStart start,
            std::vector<ChildPointer> waitList) {
    calls_.push_back(
        {{caller.group[2], caller.group[1], caller.group[0], caller.item, ++callCount_},
         caller.unit,
         caller.cycles,
         start,
         std::move(command),
         std::move(waitList)});
    calls_.back().command->ready.learnOf(command_->ready);
    hasNewCalls_ = true;
  }

  void carryOut(std::vector<Call> calls, const std::function<Nanoseconds(const Call&)>& timeOf) {
    std::ranges::sort(calls, {}, &Call::order);
    for (const Call& call : calls) {
      const Nanoseconds time = timeOf(call);
      if (call.command->isUserEvent)
        tree_.commands.end(call.command, {time, time});
      else
        tree_.commands.submit(call.command, time, call.waitList);
    }
  }

  void report(const abi::Caller& caller, std::string message) const {
    observers().reportOnHost({.kind = results::FindingKind::EnqueueFailure,
                              .kernel = kernel_.info().name,
                              .file = std::string(caller.file),
                              .line = caller.line,
                              .message = std::move(message),
                              .program = kernel_.build()->name.digest});
  }

  Tree& tree_;
  ChildPointer command_;
  KernelLaunch kernel_;
  std::span<const unsigned> units_;
  std::vector<Call> calls_;
  std::uint64_t callCount_ = 0;
  std::atomic<bool> hasNewCalls_ = false;
  std::atomic<bool> isRunningChildren_ = false;
};

Nanoseconds Tree::drain(std::span<const unsigned> units) {
  Nanoseconds lastEnd = 0;
  std::unique_lock lock(mutex);
  while (const ChildPointer command = commands.takeNext()) {
    queues[command->queue].used -= command->bytesInQueue;
    model::Interval interval{command->ready.time(), command->ready.time()};
    std::optional<KernelLaunch> kernel = std::exchange(command->kernel, std::nullopt);
    if (kernel && !command->hasFailed && model::volume(kernel->launch().range.global) != 0) {
      lock.unlock();
      interval = Parent(*this, command, std::move(*kernel), units).run();
      lock.lock();
    }
    commands.end(command, interval);
    lastEnd = std::max(lastEnd, interval.end);
  }
  return lastEnd;
}

std::vector<abi::ReachableBuffer> buffersOf(KernelLaunch& kernel) {
  std::vector<abi::ReachableBuffer> buffers;
  for (std::size_t i = 0; i < kernel.launch().arguments.size(); ++i) {
    if (const auto* given = std::get_if<abi::BufferArgument>(&kernel.launch().arguments[i])) {
      buffers.push_back({"'" + kernel.info().parameters[i].name + "'", *given});
      buffers.back().buffer.pointerOffset = 0;
    }
  }
  return buffers;
}

} // namespace

CommandTimes runLaunchTree(KernelLaunch root, const DeviceQueues& queues, const LaunchSlot& slot,
                           const exec::WaitHandler& onWaiting) {
  Tree tree{.booking = slot.booking,
            .onWaiting = onWaiting,
            .defaultQueue = queues.standard ? queues.standard->serial() : 0,
            .tellsReasons = hasDebugOption(*root.build()),
            .buffers = buffersOf(root)};
  for (const Ref<Queue>& queue : queues.arguments)
    tree.queues[queue->serial()].size = queue->sizeOnDevice();
  if (queues.standard)
    tree.queues[tree.defaultQueue].size = queues.standard->sizeOnDevice();

  const std::string name = root.info().name;
  const auto command = std::make_shared<ChildCommand>(root.context().observers());
  command->ready.advanceTo(slot.booking.ready);
  const model::Interval own = Parent(tree, command, std::move(root), slot.units).run();
  tree.commands.end(command, own);
  tree.drain(slot.units);

  if (!command->isComplete())
    throw Refusal(CL_OUT_OF_RESOURCES,
                  "kernel '{}' has children that can never start: they wait for a user event that "
                  "no kernel sets, or for their own parent",
                  name);
  require(!command->hasFailed, CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST,
          "a child of kernel '{}' waited for an event that failed", name);
  return {{own.start, command->complete.time()}, command->complete.time() - own.end};
}

} // namespace mppasim::core
