#include "runtime/core/launch.h"

#include "runtime/api/command.h"
#include "runtime/api/entry.h"
#include "runtime/api/memory.h"
#include "runtime/api/platform.h"

#include <cstring>

namespace mppasim::api {
namespace {

model::NdRange parseRange(const core::Device& device, const compiler::KernelInfo& kernel,
                          cl_uint dimensions, const size_t* offset, const size_t* global,
                          const size_t* local) {
  require(dimensions >= 1 && dimensions <= 3, CL_INVALID_WORK_DIMENSION,
          "there are {} dimensions, not 1 to 3", dimensions);
  model::NdRange range{dimensions};
  for (unsigned axis = 0; axis < dimensions; ++axis) {
    range.global[axis] = global == nullptr ? 0 : global[axis];
    require(range.global[axis] != 0 || !isOpenCl12(), CL_INVALID_GLOBAL_WORK_SIZE,
            "the global size is {}, which OpenCL 1.2 doesn't allow",
            global == nullptr ? "NULL" : "0");
    range.offset[axis] = offset == nullptr ? 0 : offset[axis];
  }
  core::requireValidSizes(range);
  if (local != nullptr)
    std::copy_n(local, dimensions, range.local.begin());
  else if (kernel.requiredGroupSize)
    std::copy_n(kernel.requiredGroupSize->begin(), dimensions, range.local.begin());
  else
    range.local = core::chooseGroupSize(device.chip(), range.global, device.units().size());
  core::requireValidGroups(device, range, kernel);
  return range;
}

void submitLaunch(Command& command, cl_command_type type, cl_kernel handle, cl_uint dimensions,
                  const size_t* offset, const size_t* global, const size_t* local) {
  const Ref<core::Kernel> kernel = resolve(handle);
  command.requireSameContext(*kernel, "kernel");
  const auto build = kernel->buildFor(command.device());
  const model::NdRange range = parseRange(command.device(), *build->findKernel(kernel->info().name),
                                          dimensions, offset, global, local);
  command.submit(type, core::launchWork(command.device(), *kernel, range));
}

void enqueueNdRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                          const size_t* offset, const size_t* global, const size_t* local,
                          cl_uint waitCount, const cl_event* waitList, cl_event* event) {
  Command command(queue, waitCount, waitList, event);
  submitLaunch(command, CL_COMMAND_NDRANGE_KERNEL, kernel, dimensions, offset, global, local);
}

void enqueueTask(cl_command_queue queue, cl_kernel kernel, cl_uint waitCount,
                 const cl_event* waitList, cl_event* event) {
  Command command(queue, waitCount, waitList, event);
  const size_t one = 1;
  submitLaunch(command, CL_COMMAND_TASK, kernel, 1, nullptr, &one, &one);
}

void enqueueNativeKernel(cl_command_queue queue, void(CL_CALLBACK* function)(void*),
                         void* arguments, size_t size, cl_uint bufferCount, const cl_mem* handles,
                         const void** locations, cl_uint waitCount, const cl_event* waitList,
                         cl_event* event) {
  Command command(queue, waitCount, waitList, event);
  require(function != nullptr, CL_INVALID_VALUE, "the function is NULL");
  require((arguments == nullptr) == (size == 0), CL_INVALID_VALUE,
          "the arguments are {}NULL but have {} bytes", arguments == nullptr ? "" : "not ", size);
  require(
      (bufferCount == 0) == (handles == nullptr) && (bufferCount == 0) == (locations == nullptr),
      CL_INVALID_VALUE, "the lists of buffers and locations must be NULL just if they are empty");

  const auto* bytes = static_cast<const std::byte*>(arguments);
  std::vector<std::byte> block(bytes, bytes + size);
  core::MemoryUses uses;
  for (cl_uint i = 0; i < bufferCount; ++i) {
    const size_t offset =
        reinterpret_cast<std::uintptr_t>(locations[i]) - reinterpret_cast<std::uintptr_t>(bytes);
    require(saturatedSum(offset, sizeof(void*)) <= size, CL_INVALID_VALUE,
            "the location of buffer {} is not among the arguments", i);
    if (handles[i] != nullptr)
      uses.push_back(core::MemoryUse::ofWhole(command.buffer(handles[i]), core::Access::ReadWrite));
    const void* data = handles[i] == nullptr ? nullptr : uses.back().place.start;
    std::memcpy(&block[offset], static_cast<const void*>(&data), sizeof(data));
  }
  auto call = [function, block = std::move(block)]() mutable {
    function(block.empty() ? nullptr : block.data());
  };
  command.submit(CL_COMMAND_NATIVE_KERNEL, core::hostCallWork(std::move(uses), std::move(call)));
}

} // namespace

void addLaunchEntries(cl_icd_dispatch& table) {
  table.clEnqueueNDRangeKernel = entry<"clEnqueueNDRangeKernel", enqueueNdRangeKernel>;
  table.clEnqueueTask = entry<"clEnqueueTask", enqueueTask>;
  table.clEnqueueNativeKernel = entry<"clEnqueueNativeKernel", enqueueNativeKernel>;
}

} // namespace mppasim::api
