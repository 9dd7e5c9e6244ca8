#include "runtime/core/launch.h"

#include "device_sim/model/group_shapes.h"
#include "runtime/core/boards.h"
#include "runtime/core/error.h"
#include "runtime/core/image.h"
#include "runtime/core/launch_tree.h"
#include "runtime/core/pipe.h"
#include "runtime/core/svm.h"

#include <algorithm>
#include <bit>

namespace mppasim::core {
namespace {

using compiler::KernelInfo;

/// What the declarations allow a kernel to do with an argument.
Access declaredAccess(const compiler::Parameter& parameter, const Memory& memory) {
  const bool onlyReads = parameter.isConst || parameter.kind == compiler::ParameterKind::Constant ||
                         parameter.access == compiler::ImageAccess::ReadOnly ||
                         (memory.flags() & CL_MEM_READ_ONLY) != 0;
  return onlyReads ? Access::Read : Access::ReadWrite;
}

/// Takes a kernel's arguments, and notes the memory and the queues that they name.
class Binder {
public:
  explicit Binder(const Kernel& kernel) : kernel_(kernel) {}

  abi::Argument bind(std::size_t index, Kernel::Argument argument) {
    index_ = index;
    return std::visit(*this, argument);
  }

  void addIndirectUses() {
    for (const void* pointer : kernel_.indirectPointers())
      if (const Ref<Buffer> buffer = kernel_.context().svm().find(pointer))
        uses.push_back(MemoryUse::ofWhole(buffer, declaredAccess({}, *buffer)));
  }

  abi::Argument operator()(Kernel::Unset /*nothing*/) const { throw invalid("is not set"); }
  abi::Argument operator()(abi::ValueArgument& value) const { return std::move(value); }
  abi::Argument operator()(abi::LocalArgument local) const { return local; }
  abi::Argument operator()(Kernel::NullBuffer /*null*/) const { return abi::BufferArgument{}; }

  abi::Argument operator()(const WeakRef<Memory>& given) {
    const Ref<Memory> memory = given.lock();
    if (!memory)
      throw invalid("has been released");
    use(memory);
    if (const Ref<Image> image = memory.as<Image>())
      return abi::ImageArgument{image->view(), image->layout()};
    if (const Ref<Pipe> pipe = memory.as<Pipe>())
      return abi::ImageArgument{pipe->view(), pipe->layout()};
    return memory->view();
  }

  abi::Argument operator()(Kernel::SvmPointer pointer) {
    const Ref<Buffer> buffer = kernel_.context().svm().find(pointer.address);
    if (!buffer)
      throw invalid<Refusal>("points to SVM that has been freed");
    use(buffer);
    abi::BufferArgument view = buffer->view();
    view.pointerOffset = static_cast<const std::byte*>(pointer.address) - buffer->data();
    return view;
  }

  abi::Argument operator()(const WeakRef<Queue>& given) {
    const Ref<Queue>& queue = queues.arguments.emplace_back(given.lock());
    if (!queue)
      throw invalid("has been released");
    const auto bytes = std::bit_cast<std::array<std::byte, sizeof(std::uint64_t)>>(queue->serial());
    return abi::ValueArgument(bytes.begin(), bytes.end());
  }

  MemoryUses uses;
  DeviceQueues queues;

private:
  [[nodiscard]] const compiler::Parameter& parameter() const {
    return kernel_.info().parameters[index_];
  }

  void use(const Ref<Memory>& memory) {
    uses.push_back(MemoryUse::ofWhole(memory, declaredAccess(parameter(), *memory)));
  }

  template <typename Kind = Error>
  [[nodiscard]] Kind invalid(std::string_view fault) const {
    return Kind(CL_INVALID_KERNEL_ARGS, "argument {} ('{}') of kernel '{}' {}", index_,
                parameter().name, kernel_.info().name, fault);
  }

  const Kernel& kernel_;
  std::size_t index_ = 0;
};

class LaunchAction final : public Action {
public:
  explicit LaunchAction(KernelLaunch launch) : launch_(std::move(launch)) {}

  bool perform(const Booking& booking, const exec::WaitHandler& onWaiting) override {
    return launch_.perform({booking, launch_.device().units()}, onWaiting);
  }
  CommandTimes book(const Booking& booking) override {
    return launch_.book({booking, launch_.device().units()}).interval;
  }
  [[nodiscard]] Footprint footprint(const MemoryUses&) const override {
    return launch_.footprint();
  }
  [[nodiscard]] std::string_view kernelName() const override { return launch_.info().name; }

private:
  KernelLaunch launch_;
};

/// A kernel that may enqueue others.
class TreeAction final : public Action {
public:
  TreeAction(KernelLaunch root, DeviceQueues queues)
      : root_(std::move(root)), queues_(std::move(queues)) {}

  bool perform(const Booking& booking, const exec::WaitHandler& onWaiting) override {
    times_ = runLaunchTree(root_, queues_, {booking, root_.device().units()}, onWaiting);
    return true;
  }
  CommandTimes book(const Booking&) override { return times_; }
  [[nodiscard]] Footprint footprint(const MemoryUses&) const override { return {}; }
  [[nodiscard]] std::string_view kernelName() const override { return root_.info().name; }

private:
  KernelLaunch root_;
  DeviceQueues queues_;
  CommandTimes times_;
};

/// Empty if it doesn't fit in a size_t.
std::optional<std::uint64_t> checkedVolume(const model::Extent& extent) {
  if (std::ranges::min(extent) == 0)
    return 0;
  std::uint64_t volume = 0;
  if (__builtin_mul_overflow(extent[0], extent[1], &volume) ||
      __builtin_mul_overflow(volume, extent[2], &volume) || volume == SIZE_MAX)
    return std::nullopt;
  return volume;
}

} // namespace

model::Extent chooseGroupSize(const config::Device& chip, const model::Extent& global,
                              std::size_t units) {
  // What fits in one group leaves the other units to other commands.
  const unsigned wanted = model::volume(global) <= fullGroupSize(chip) ? 1 : units;
  return model::groupShapes(chip, global, fullGroupSize(chip), wanted).front();
}

void requireValidSizes(const model::NdRange& range) {
  for (unsigned axis = 0; axis < range.dimensions; ++axis)
    require(range.offset[axis] <= SIZE_MAX - range.global[axis], CL_INVALID_GLOBAL_OFFSET,
            "offset {} plus global size {} doesn't fit in a size_t", range.offset[axis],
            range.global[axis]);
  require(checkedVolume(range.global).has_value(), CL_INVALID_GLOBAL_WORK_SIZE,
          "the number of work-items doesn't fit in a size_t");
}

void requireValidGroups(const Device& device, const model::NdRange& range,
                        const KernelInfo& kernel) {
  const config::Device& chip = device.chip();
  if (model::volume(range.global) == 0) // An empty launch does nothing, whatever its groups.
    return;
  const auto group = [&] { return model::extentText(range.local, range.dimensions); };
  if (checkedVolume(range.local).value_or(SIZE_MAX) > chip.maxWorkGroupSize) {
    noteLargeGroups(device, range, kernel.name, 0);
    throw AlreadyNoted<Refusal>(
        CL_INVALID_WORK_GROUP_SIZE,
        "kernel '{}' is launched with work-groups of {} work-items, but {} allows at "
        "most {}",
        kernel.name, group(), chip.name, chip.maxWorkGroupSize);
  }
  if (range.local != kernel.requiredGroupSize.value_or(range.local))
    throw Error(CL_INVALID_WORK_GROUP_SIZE, "kernel '{}' requires work-groups of {}, not {}",
                kernel.name, model::extentText(*kernel.requiredGroupSize, 3), group());
  if (model::volume(range.local) == 0 || (kernel.needsUniformGroups && !range.isUniform()))
    throw Error(CL_INVALID_WORK_GROUP_SIZE, "the local size {} doesn't divide the global size {}",
                group(), model::extentText(range.global, range.dimensions));
}

Work launchWork(Device& device, const Kernel& kernel, const model::NdRange& range) {
  std::shared_ptr<const Build> build = kernel.buildFor(device);
  const KernelInfo& info = *build->findKernel(kernel.info().name);
  Binder binder(kernel);
  abi::Launch bound{range};
  bound.arguments.reserve(info.parameters.size());
  for (Kernel::Argument& argument : kernel.arguments())
    bound.arguments.push_back(binder.bind(bound.arguments.size(), std::move(argument)));
  binder.addIndirectUses();
  if (info.callsRuntime)
    binder.queues.standard = kernel.context().defaultQueue(device);

  KernelLaunch launch(kernel.context(), device, std::move(build), info, std::move(bound));
  launch.chooseEngine();
  if (model::volume(range.global) == 0)
    return {};
  Work work{.uses = std::move(binder.uses), .actionHoldsObjects = info.callsRuntime};
  if (info.callsRuntime) {
    work.action = std::make_unique<TreeAction>(std::move(launch), std::move(binder.queues));
    work.kind = Work::Kind::BooksAsItRuns;
  } else {
    work.action = std::make_unique<LaunchAction>(std::move(launch));
  }
  return onBoard(device, std::move(work));
}

} // namespace mppasim::core
