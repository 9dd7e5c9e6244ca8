// How a work-group falls into sub-groups: runs of as many work-items as a unit has PEs.
#include "runtime/api/entry.h"
#include "runtime/api/info.h"
#include "runtime/api/platform.h"
#include "runtime/core/kernel.h"

namespace mppasim::api {
namespace {

/// The sizes that a query passes in.
std::span<const size_t> sizesIn(const void* input, size_t bytes, size_t most) {
  require(input != nullptr && bytes != 0 && bytes % sizeof(size_t) == 0 &&
              bytes <= most * sizeof(size_t),
          CL_INVALID_VALUE, "the query's input must be from 1 to {} sizes", most);
  return {static_cast<const size_t*>(input), bytes / sizeof(size_t)};
}

/// All zeros if the kernel can have no work-group of so many sub-groups.
model::Extent groupOfSubGroups(const core::Kernel& kernel, size_t count, size_t dimensions) {
  const config::Device& chip = kernel.context().chip();
  const size_t largest = std::min<size_t>(count, chip.maxWorkGroupSize) * chip.subGroupSize();
  const model::Extent group = kernel.info().requiredGroupSize.value_or(
      model::Extent{std::min<size_t>(largest, chip.maxWorkGroupSize), 1, 1});
  const bool fits = count != 0 && chip.subGroupsIn(model::volume(group)) == count &&
                    std::ranges::all_of(std::span(group).subspan(dimensions),
                                        [](size_t size) { return size == 1; });
  return fits ? group : model::Extent{};
}

void getKernelSubGroupInfo(cl_kernel handle, cl_device_id device, cl_kernel_sub_group_info name,
                           size_t inputSize, const void* input, size_t capacity, void* value,
                           size_t* size) {
  const Ref<core::Kernel> kernel = resolve(handle);
  const core::Devices& devices = kernel->program().devices();
  require((device == nullptr && devices.size() == 1) || contains(devices, *resolve(device)),
          CL_INVALID_DEVICE, "the device is not one of the kernel's");
  requireExtension("cl_khr_subgroups");
  const config::Device& chip = kernel->context().chip();
  const auto itemsInGroup = [&] {
    size_t items = 1;
    for (const size_t extent : sizesIn(input, inputSize, 3))
      items *= extent;
    return items;
  };
  const auto answer = [&] {
    switch (name) {
    case CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE:
      return Info::of<size_t>(std::min<size_t>(itemsInGroup(), chip.subGroupSize()));
    case CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE:
      return Info::of<size_t>(chip.subGroupsIn(itemsInGroup()));
    case CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT: {
      const size_t dimensions =
          std::clamp<size_t>(value != nullptr ? capacity / sizeof(size_t) : 3, 1, 3);
      const model::Extent group =
          groupOfSubGroups(*kernel, sizesIn(input, inputSize, 1)[0], dimensions);
      return Info::list<size_t>(std::span(group).first(dimensions));
    }
    case CL_KERNEL_MAX_NUM_SUB_GROUPS:
      return Info::of<size_t>(chip.subGroupsIn(chip.maxWorkGroupSize));
    case CL_KERNEL_COMPILE_NUM_SUB_GROUPS: return Info::of<size_t>(0);
    default: failUnknownQuery(name);
    }
  };
  answer().deliver(capacity, value, size);
}

} // namespace

void addSubGroupEntries(cl_icd_dispatch& table) {
  table.clGetKernelSubGroupInfo = entry<"clGetKernelSubGroupInfo", getKernelSubGroupInfo>;
  table.clGetKernelSubGroupInfoKHR = entry<"clGetKernelSubGroupInfoKHR", getKernelSubGroupInfo>;
}

} // namespace mppasim::api
