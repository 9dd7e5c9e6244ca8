// As much of Kalray's application framework (KAF) as sets up OpenCL. It is mppasim's own, and rests
// on how public programs use these names. Failures throw std::runtime_error.
#ifndef MPPASIM_KAF_ORB_HPP
#define MPPASIM_KAF_ORB_HPP

#include <CL/opencl.hpp>

#include <map>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

// A flag of buffers.
#define CL_MEM_LOCAL_0_MPPA                                                                        \
  _Pragma("GCC warning \"mppasim keeps buffers in the DDR, and times this one as lying there\"") 0

namespace KAF {

inline void require(cl_int status, const std::string& task) {
  if (status != CL_SUCCESS)
    throw std::runtime_error("KAF can't " + task + ": OpenCL error " + std::to_string(status));
}

template <typename Object>
class Holder {
public:
  explicit Holder(Object object) : object_(std::move(object)) {}
  const Object& get_cpp_opencl_object() const { return object_; }

private:
  Object object_;
};

struct KAF_DeviceConfig {
  unsigned cu_count = 1;
  unsigned first_cu = 0;
  cl_command_queue_properties flags = CL_QUEUE_PROFILING_ENABLE;
};

/// A queue on some of the compute units.
struct KAF_Device : Holder<cl::CommandQueue> {
  using Holder::Holder;
  std::vector<std::string> search_paths;
};

class KAF_ObjectRequestBroker {
public:
  void add_kernel_search_paths(const std::string& folder) { search_paths_.push_back(folder); }

  /// Programs take the context before they choose their units, so it has every run of them.
  void init() {
    std::vector<cl::Device> devices;
    require(cl::Platform::getDefault().getDevices(CL_DEVICE_TYPE_ACCELERATOR, &devices),
            "find an accelerator");
    cl::Device board = devices.front();
    const unsigned units = board.getInfo<CL_DEVICE_MAX_COMPUTE_UNITS>();
    devices.clear();
    for (unsigned first = 0; first < units; ++first)
      for (unsigned count = 1; first + count <= units; ++count)
        devices.push_back(parts_[{first, count}] =
                              count == units ? board : partOf(board, first, count));
    context_ = cl::Context(devices);
  }

  const cl::Context& get_cpp_opencl_object() const { return context_; }

  std::shared_ptr<KAF_Device> create_new_device(const KAF_DeviceConfig& config) const {
    const auto part = parts_.find({config.first_cu, config.cu_count});
    require(part != parts_.end() ? CL_SUCCESS : CL_INVALID_DEVICE_PARTITION_COUNT,
            "give " + std::to_string(config.cu_count) + " compute units from " +
                std::to_string(config.first_cu));
    cl_int status = CL_SUCCESS;
    const auto device = std::make_shared<KAF_Device>(
        cl::CommandQueue(context_, part->second, config.flags, &status));
    require(status, "make a queue");
    device->search_paths = search_paths_;
    return device;
  }

private:
  static cl::Device partOf(cl::Device& board, unsigned first, unsigned count) {
    std::vector<cl_device_partition_property> counts{CL_DEVICE_PARTITION_BY_COUNTS, count, 0, 0};
    if (first != 0)
      counts.insert(counts.begin() + 1, first);
    std::vector<cl::Device> parts;
    require(board.createSubDevices(counts.data(), &parts), "divide the device");
    return parts.back();
  }

  std::vector<std::string> search_paths_;
  std::map<std::pair<unsigned, unsigned>, cl::Device> parts_;
  cl::Context context_;
};

} // namespace KAF

#endif
