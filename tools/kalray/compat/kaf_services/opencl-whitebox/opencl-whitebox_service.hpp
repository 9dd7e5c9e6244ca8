// The OpenCL "white box" of Kalray's application framework: programs from offline binaries.
#ifndef MPPASIM_KAF_OPENCL_WHITEBOX_SERVICE_HPP
#define MPPASIM_KAF_OPENCL_WHITEBOX_SERVICE_HPP

#include <kaf_orb.hpp>

#include <fstream>
#include <iterator>

namespace KAF {

using KAF_Kernel = Holder<cl::Kernel>;

class KAF_Program : public Holder<cl::Program> {
public:
  using Holder::Holder;

  std::unique_ptr<KAF_Kernel> get_kernel(const std::string& name) const {
    cl_int status = CL_SUCCESS;
    const cl::Kernel kernel(get_cpp_opencl_object(), name.c_str(), &status);
    require(status, "make the kernel " + name);
    return std::unique_ptr<KAF_Kernel>(new KAF_Kernel(kernel));
  }
};

class KAF_OpenCLWhiteBox_service {
public:
  explicit KAF_OpenCLWhiteBox_service(std::shared_ptr<KAF_Device> device)
      : device_(std::move(device)) {}

  /// Looks for the binary in the broker's search paths.
  std::shared_ptr<KAF_Program> create_kaf_program(const std::string& name) const {
    std::ifstream file(name, std::ios::binary);
    for (const std::string& folder : device_->search_paths)
      if (!file.is_open())
        file.open(folder + '/' + name, std::ios::binary);
    require(file.is_open() ? CL_SUCCESS : CL_INVALID_VALUE, "find " + name);
    const std::vector<unsigned char> binary{std::istreambuf_iterator<char>(file), {}};

    const cl::CommandQueue& queue = device_->get_cpp_opencl_object();
    const cl::Device device = queue.getInfo<CL_QUEUE_DEVICE>();
    const unsigned char* bytes = binary.data();
    const std::size_t size = binary.size();
    cl_int status = CL_SUCCESS;
    const cl::Program program(clCreateProgramWithBinary(
        queue.getInfo<CL_QUEUE_CONTEXT>()(), 1, &device(), &size, &bytes, nullptr, &status));
    require(status, "load " + name);
    require(program.build(), "build " + name);
    return std::make_shared<KAF_Program>(program);
  }

private:
  std::shared_ptr<KAF_Device> device_;
};

} // namespace KAF

#endif
