#include "runtime/api/cl_kalray.h"
#include "runtime/api/entry.h"
#include "runtime/api/info.h"
#include "runtime/api/platform.h"
#include "runtime/api/results.h"
#include "runtime/compiler/compiler.h"
#include "runtime/core/limits.h"
#include "runtime/core/source_folder.h"

namespace mppasim::api {
namespace {

namespace limits = core::limits;

using PartitionProperty = cl_device_partition_property;

void getDeviceIds(cl_platform_id platform, cl_device_type type, cl_uint capacity,
                  cl_device_id* devices, cl_uint* count) {
  const Ref<core::Platform> owner = resolvePlatform(platform);
  require(devices != nullptr || count != nullptr, CL_INVALID_VALUE,
          "neither the devices nor their number is asked for");
  storeIfWanted(count, 0);
  deliverList(handlesOf<cl_device_id>(devicesOfType(*owner, type)), capacity, devices, count);
}

std::vector<std::string_view> deviceExtensions() {
  std::vector<std::string_view> names{icdExtension, resultsExtension};
  std::ranges::copy(offer().extensions(), std::back_inserter(names));
  if (offer().profile == config::Profile::Embedded)
    names.emplace_back("cles_khr_int64");
  return names;
}

Info intermediateLanguages(bool asText) {
  std::vector<cl_name_version> versions;
  std::string text;
  for (cl_uint minor = 0; minor <= compiler::newestSpirv && offer().has("cl_khr_il_program");
       ++minor) {
    versions.push_back({CL_MAKE_VERSION(1, minor, 0), "SPIR-V"});
    text += fmt::format("{}SPIR-V_1.{}", text.empty() ? "" : " ", minor);
  }
  return asText ? Info::text(text) : Info::list<cl_name_version>(versions);
}

/// The extension's queries give 0 without it.
template <typename T>
Info ifOffered(std::string_view extension, std::type_identity_t<T> value) {
  return Info::of<T>(offer().has(extension) ? value : 0);
}

constexpr cl_device_atomic_capabilities atomicCapabilities =
    CL_DEVICE_ATOMIC_ORDER_RELAXED | CL_DEVICE_ATOMIC_ORDER_ACQ_REL |
    CL_DEVICE_ATOMIC_ORDER_SEQ_CST | CL_DEVICE_ATOMIC_SCOPE_WORK_GROUP |
    CL_DEVICE_ATOMIC_SCOPE_DEVICE | CL_DEVICE_ATOMIC_SCOPE_ALL_DEVICES;

Info partitionKinds(const core::Device& device) {
  if (device.units().size() == 1)
    return Info::of<PartitionProperty>(0);
  return Info::list<PartitionProperty>(
      std::array<PartitionProperty, 2>{CL_DEVICE_PARTITION_EQUALLY, CL_DEVICE_PARTITION_BY_COUNTS});
}

Info deviceInfo(const core::Device& device, cl_device_info name) {
  constexpr cl_device_fp_config ieee =
      CL_FP_DENORM | CL_FP_INF_NAN | CL_FP_ROUND_TO_NEAREST | CL_FP_FMA;
  constexpr std::array<cl_name_version, 5> languageVersions{
      {{CL_MAKE_VERSION(1, 0, 0), "OpenCL C"},
       {CL_MAKE_VERSION(1, 1, 0), "OpenCL C"},
       {CL_MAKE_VERSION(1, 2, 0), "OpenCL C"},
       {CL_MAKE_VERSION(2, 0, 0), "OpenCL C"},
       {CL_MAKE_VERSION(3, 0, 0), "OpenCL C"}}};
  const config::Device& chip = device.chip();
  const auto units = static_cast<cl_uint>(device.units().size());
  if (isOpenCl12() && name >= CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS &&
      name <= CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED &&
      !(name == CL_DEVICE_IL_VERSION && offer().has("cl_khr_il_program")))
    failUnknownQuery(name);
  if (name >= CL_MPPA_PAGE_SIZE_KALRAY && name <= CL_MPPA_PAGE_PER_CU_KALRAY)
    device.platform().werePagesQueried = true;

  switch (name) {
  // Identity
  case CL_DEVICE_TYPE:
    return Info::of<cl_device_type>(device.platform().settings().isPosingAsGpu()
                                        ? CL_DEVICE_TYPE_GPU
                                        : CL_DEVICE_TYPE_ACCELERATOR);
  case CL_DEVICE_PLATFORM: return Info::handle<cl_platform_id>(&device.platform());
  case CL_DEVICE_NAME: return Info::text(chip.reportedName.empty() ? chip.name : chip.reportedName);
  case CL_DEVICE_VENDOR: return Info::text(chip.vendor.empty() ? vendorName : chip.vendor);
  case CL_DEVICE_VENDOR_ID: return Info::of<cl_uint>(0);
  // Programs key their caches of binaries by this.
  case CL_DRIVER_VERSION:
    return Info::text(MPPASIM_VERSION "+" + compiler::binaryTag(device.platform().settings()) +
                      core::stampOfSources(device.platform().settings().sources));
  case CL_DEVICE_PROFILE: return Info::text(profileName());
  case CL_DEVICE_VERSION: return Info::text(versionText());
  case CL_DEVICE_NUMERIC_VERSION: return Info::of<cl_version>(openClVersion);
  // The answer must look like a date. This one says that no conformance is claimed.
  case CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED: return Info::text("v0000-01-01-00");
  case CL_DEVICE_EXTENSIONS: return Info::joined(deviceExtensions(), ' ');
  case CL_DEVICE_EXTENSIONS_WITH_VERSION:
    return Info::versioned(deviceExtensions(), extensionVersion);
  case CL_DEVICE_AVAILABLE: return Info::flag(true);

  // Language
  case CL_DEVICE_COMPILER_AVAILABLE:
  case CL_DEVICE_LINKER_AVAILABLE: return Info::flag(true);
  case CL_DEVICE_OPENCL_C_VERSION:
    return Info::text(isOpenCl12() ? "OpenCL C 1.2 mppasim" : "OpenCL C 2.0 mppasim");
  case CL_DEVICE_OPENCL_C_ALL_VERSIONS: return Info::list<cl_name_version>(languageVersions);
  case CL_DEVICE_OPENCL_C_FEATURES: return Info::versioned(offer().features(), openClVersion);
  case CL_DEVICE_CXX_FOR_OPENCL_NUMERIC_VERSION_EXT:
    if (!offer().has("cl_ext_cxx_for_opencl"))
      failUnknownQuery(name);
    return Info::of<cl_version>(CL_MAKE_VERSION(1, 0, 0));
  case CL_DEVICE_IL_VERSION: return intermediateLanguages(true);
  case CL_DEVICE_ILS_WITH_VERSION: return intermediateLanguages(false);
  case CL_DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT:
  case CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT: return Info::flag(true);
  case CL_DEVICE_ADDRESS_BITS: return Info::of<cl_uint>(64);
  case CL_DEVICE_ENDIAN_LITTLE: return Info::flag(true);
  case CL_DEVICE_SINGLE_FP_CONFIG:
    return Info::of<cl_device_fp_config>(ieee | CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT);
  // cl_khr_fp64 demands the directed modes, which kernels reach through conversions.
  case CL_DEVICE_DOUBLE_FP_CONFIG:
    return ifOffered<cl_device_fp_config>("cl_khr_fp64",
                                          ieee | CL_FP_ROUND_TO_ZERO | CL_FP_ROUND_TO_INF);
  case CL_DEVICE_HALF_FP_CONFIG: return ifOffered<cl_device_fp_config>("cl_khr_fp16", ieee);
  case CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES:
    return Info::of<cl_device_atomic_capabilities>(atomicCapabilities);
  case CL_DEVICE_ATOMIC_FENCE_CAPABILITIES:
    return Info::of<cl_device_atomic_capabilities>(atomicCapabilities |
                                                   CL_DEVICE_ATOMIC_SCOPE_WORK_ITEM);
  case CL_DEVICE_PRINTF_BUFFER_SIZE: return Info::of<size_t>(core::limits::printfBufferSize);
  case CL_DEVICE_MAX_PARAMETER_SIZE: return Info::of<size_t>(limits::parameterBytes);

  // A PE is a scalar processor.
  case CL_DEVICE_PREFERRED_VECTOR_WIDTH_CHAR:
  case CL_DEVICE_PREFERRED_VECTOR_WIDTH_SHORT:
  case CL_DEVICE_PREFERRED_VECTOR_WIDTH_INT:
  case CL_DEVICE_PREFERRED_VECTOR_WIDTH_LONG:
  case CL_DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT:
  case CL_DEVICE_NATIVE_VECTOR_WIDTH_CHAR:
  case CL_DEVICE_NATIVE_VECTOR_WIDTH_SHORT:
  case CL_DEVICE_NATIVE_VECTOR_WIDTH_INT:
  case CL_DEVICE_NATIVE_VECTOR_WIDTH_LONG:
  case CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT: return Info::of<cl_uint>(1);
  case CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE:
  case CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE: return ifOffered<cl_uint>("cl_khr_fp64", 1);
  case CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF:
  case CL_DEVICE_NATIVE_VECTOR_WIDTH_HALF: return ifOffered<cl_uint>("cl_khr_fp16", 1);

  // Execution
  case CL_DEVICE_MAX_COMPUTE_UNITS: return Info::of<cl_uint>(units);
  case CL_DEVICE_MAX_CLOCK_FREQUENCY: return Info::of<cl_uint>(chip.clockMhz);
  case CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS: return Info::of<cl_uint>(3);
  case CL_DEVICE_MAX_WORK_ITEM_SIZES: return Info::list<size_t>(std::vector(3, largestGroup(chip)));
  case CL_DEVICE_MAX_WORK_GROUP_SIZE: return Info::of<size_t>(largestGroup(chip));
  case CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE:
    return Info::of<size_t>(core::fullGroupSize(chip));
  case CL_DEVICE_MAX_NUM_SUB_GROUPS:
    return ifOffered<cl_uint>("cl_khr_subgroups", chip.subGroupsIn(chip.maxWorkGroupSize));
  case CL_DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS:
    return Info::flag(offer().has("cl_khr_subgroups"));
  case CL_DEVICE_EXECUTION_CAPABILITIES:
    return Info::of<cl_device_exec_capabilities>(CL_EXEC_KERNEL | CL_EXEC_NATIVE_KERNEL);
  case CL_DEVICE_QUEUE_ON_HOST_PROPERTIES:
    return Info::of<cl_command_queue_properties>(limits::queueProperties);
  case CL_DEVICE_PROFILING_TIMER_RESOLUTION: return Info::of<size_t>(1);
  case CL_DEVICE_PREFERRED_INTEROP_USER_SYNC: return Info::flag(true);

  // Memory. `__constant` is `__global`, and the cache is a PE's pages.
  case CL_DEVICE_GLOBAL_MEM_SIZE:
  case CL_DEVICE_MAX_MEM_ALLOC_SIZE:
  case CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE: return Info::of<cl_ulong>(chip.globalMemory);
  case CL_DEVICE_MAX_CONSTANT_ARGS: return Info::of<cl_uint>(limits::objectArguments);
  case CL_DEVICE_GLOBAL_MEM_CACHE_TYPE:
    return Info::of<cl_device_mem_cache_type>(CL_READ_WRITE_CACHE);
  case CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE: return Info::of<cl_uint>(chip.pageSize);
  case CL_DEVICE_GLOBAL_MEM_CACHE_SIZE: return Info::of<cl_ulong>(chip.pageSize * chip.pagesPerPe);
  case CL_MPPA_PAGE_SIZE_KALRAY: return Info::of<cl_uint>(chip.pageSize);
  case CL_MPPA_PAGE_PER_PE_KALRAY: return Info::of<cl_uint>(chip.pagesPerPe);
  case CL_MPPA_PAGE_PER_CU_KALRAY: return Info::of<cl_uint>(chip.pagesPerPe * chip.pesPerUnit);
  case CL_DEVICE_LOCAL_MEM_TYPE: return Info::of<cl_device_local_mem_type>(CL_LOCAL);
  case CL_DEVICE_LOCAL_MEM_SIZE: return Info::of<cl_ulong>(chip.localMemory);
  case CL_DEVICE_MEM_BASE_ADDR_ALIGN: return Info::of<cl_uint>(8 * limits::bufferAlignment);
  case CL_DEVICE_MIN_DATA_TYPE_ALIGN_SIZE: return Info::of<cl_uint>(limits::bufferAlignment);
  case CL_DEVICE_PREFERRED_PLATFORM_ATOMIC_ALIGNMENT:
  case CL_DEVICE_PREFERRED_GLOBAL_ATOMIC_ALIGNMENT:
  case CL_DEVICE_PREFERRED_LOCAL_ATOMIC_ALIGNMENT: return Info::of<cl_uint>(0);
  case CL_DEVICE_ERROR_CORRECTION_SUPPORT:
  case CL_DEVICE_HOST_UNIFIED_MEMORY: return Info::flag(false);

  // Images
  case CL_DEVICE_IMAGE_SUPPORT: return Info::flag(true);
  case CL_DEVICE_MAX_SAMPLERS:
  case CL_DEVICE_MAX_READ_IMAGE_ARGS:
  case CL_DEVICE_MAX_WRITE_IMAGE_ARGS:
  case CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS: return Info::of<cl_uint>(limits::objectArguments);
  case CL_DEVICE_IMAGE2D_MAX_WIDTH:
  case CL_DEVICE_IMAGE2D_MAX_HEIGHT: return Info::of<size_t>(limits::image2dSize);
  case CL_DEVICE_IMAGE3D_MAX_WIDTH:
  case CL_DEVICE_IMAGE3D_MAX_HEIGHT:
  case CL_DEVICE_IMAGE3D_MAX_DEPTH: return Info::of<size_t>(limits::image3dSize);
  case CL_DEVICE_IMAGE_MAX_BUFFER_SIZE: return Info::of<size_t>(limits::imageBufferPixels);
  case CL_DEVICE_IMAGE_MAX_ARRAY_SIZE: return Info::of<size_t>(limits::imageArraySize);
  case CL_DEVICE_IMAGE_PITCH_ALIGNMENT:
  case CL_DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT: return Info::of<cl_uint>(1);

  // Pipes
  case CL_DEVICE_PIPE_SUPPORT: return Info::flag(true);
  case CL_DEVICE_MAX_PIPE_ARGS: return Info::of<cl_uint>(limits::objectArguments);
  case CL_DEVICE_PIPE_MAX_ACTIVE_RESERVATIONS: return Info::of<cl_uint>(limits::pipeReservations);
  case CL_DEVICE_PIPE_MAX_PACKET_SIZE: return Info::of<cl_uint>(limits::pipePacketBytes);

  // The rest of OpenCL 2.0
  case CL_DEVICE_SVM_CAPABILITIES:
    return Info::of<cl_device_svm_capabilities>(CL_DEVICE_SVM_COARSE_GRAIN_BUFFER |
                                                CL_DEVICE_SVM_FINE_GRAIN_BUFFER |
                                                CL_DEVICE_SVM_ATOMICS);
  case CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT: return Info::flag(true);
  case CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE:
  case CL_DEVICE_GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE:
    return Info::of<size_t>(core::limits::maxVariableBytes);
  case CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES:
    return Info::of<cl_bitfield>(CL_DEVICE_QUEUE_SUPPORTED | CL_DEVICE_QUEUE_REPLACEABLE_DEFAULT);
  case CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES:
    return Info::of<cl_command_queue_properties>(limits::queueProperties);
  case CL_DEVICE_QUEUE_ON_DEVICE_PREFERRED_SIZE:
    return Info::of<cl_uint>(limits::preferredDeviceQueueBytes);
  case CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE: return Info::of<cl_uint>(limits::deviceQueueBytes);
  case CL_DEVICE_MAX_ON_DEVICE_QUEUES: return Info::of<cl_uint>(limits::deviceQueues);
  case CL_DEVICE_MAX_ON_DEVICE_EVENTS: return Info::of<cl_uint>(limits::deviceEvents);

  // Sub-devices
  case CL_DEVICE_PARENT_DEVICE: return Info::handle<cl_device_id>(device.parent());
  case CL_DEVICE_PARTITION_MAX_SUB_DEVICES: return Info::of<cl_uint>(units == 1 ? 0 : units);
  case CL_DEVICE_PARTITION_PROPERTIES: return partitionKinds(device);
  case CL_DEVICE_PARTITION_AFFINITY_DOMAIN: return Info::of<cl_device_affinity_domain>(0);
  case CL_DEVICE_PARTITION_TYPE: return Info::list<PartitionProperty>(device.partition());
  case CL_DEVICE_REFERENCE_COUNT:
    return Info::of<cl_uint>(device.parent() == nullptr ? 1 : device.hostReferences());

  // Optional features that the device lacks
  case CL_DEVICE_BUILT_IN_KERNELS: return Info::text("");
  case CL_DEVICE_BUILT_IN_KERNELS_WITH_VERSION: return Info::list<cl_name_version>({});

  default: failUnknownQuery(name);
  }
}

struct PartitionPlan {
  std::vector<size_t> counts;
  core::Device::Partition properties;
};

PartitionPlan planPartition(const PartitionProperty* properties, size_t units) {
  require(properties != nullptr, CL_INVALID_VALUE, "the partition's properties are NULL");
  require(units > 1, CL_INVALID_VALUE, "a device of one compute unit can't be partitioned");
  PartitionPlan plan;
  const PartitionProperty* next = properties + 1;
  if (properties[0] == CL_DEVICE_PARTITION_EQUALLY) {
    const PartitionProperty each = *next++;
    require(each > 0, CL_INVALID_VALUE, "a sub-device can't have {} compute units", each);
    require(std::cmp_less_equal(each, units), CL_DEVICE_PARTITION_FAILED,
            "sub-devices of {} compute units can't be made from {}", each, units);
    plan.counts.assign(units / each, each);
  } else {
    require(properties[0] == CL_DEVICE_PARTITION_BY_COUNTS, CL_INVALID_VALUE,
            "the device is partitioned equally or by counts, not by {:#x}", properties[0]);
    for (size_t left = units; *next != CL_DEVICE_PARTITION_BY_COUNTS_LIST_END; left -= *next++) {
      require(*next > 0 && std::cmp_less_equal(*next, left), CL_INVALID_DEVICE_PARTITION_COUNT,
              "a sub-device can't have {} compute units: {} of {} are left", *next, left, units);
      plan.counts.push_back(*next);
    }
    require(!plan.counts.empty(), CL_INVALID_DEVICE_PARTITION_COUNT, "the list of counts is empty");
    ++next;
  }
  plan.properties.assign(properties, next);
  plan.properties.push_back(0);
  return plan;
}

void createSubDevices(cl_device_id handle, const PartitionProperty* properties, cl_uint capacity,
                      cl_device_id* devices, cl_uint* count) {
  const Ref<core::Device> device = resolve(handle);
  const PartitionPlan plan = planPartition(properties, device->units().size());
  if (devices != nullptr) {
    require(capacity >= plan.counts.size(), CL_INVALID_VALUE,
            "the partition has {} sub-devices, but there is room for {}", plan.counts.size(),
            capacity);
    std::ranges::transform(device->split(plan.counts, plan.properties), devices,
                           handOut<cl_device_id>);
  }
  storeIfWanted(count, plan.counts.size());
}

void retainDevice(cl_device_id device) {
  if (resolve(device)->parent() != nullptr)
    retain(device);
}

void releaseDevice(cl_device_id device) {
  if (resolve(device)->parent() != nullptr)
    release(device);
}

} // namespace

void addDeviceEntries(cl_icd_dispatch& table) {
  table.clGetDeviceIDs = entry<"clGetDeviceIDs", getDeviceIds>;
  table.clGetDeviceInfo = entry<"clGetDeviceInfo", query<cl_device_id, deviceInfo>>;
  table.clCreateSubDevices = entry<"clCreateSubDevices", createSubDevices>;
  table.clRetainDevice = entry<"clRetainDevice", retainDevice>;
  table.clReleaseDevice = entry<"clReleaseDevice", releaseDevice>;
}

} // namespace mppasim::api
