#include "apps/common/program.h"

#include "apps/common/error.h"

#include <algorithm>
#include <utility>

namespace mppasim::apps {

Owned<cl_program, clReleaseProgram> buildProgram(const Device& device, std::span<const char*> texts,
                                                 const std::string& options) {
  Owned<cl_program, clReleaseProgram> program(create("create a program", clCreateProgramWithSource,
                                                     device.context(), texts.size(), texts.data(),
                                                     nullptr));
  const cl_int status =
      clBuildProgram(program.get(), 0, nullptr, options.c_str(), nullptr, nullptr);
  if (status == CL_BUILD_PROGRAM_FAILURE)
    throw Error("cannot build the kernels:\n{}",
                queryText("read the build log", clGetProgramBuildInfo, program.get(), device.id(),
                          CL_PROGRAM_BUILD_LOG));
  checkCl(status, "build the kernels");
  return program;
}

Program::Program(Variant& variant, const KernelSources& sources, std::string_view options)
    : variant_(&variant), groupSize_(variant.device->groupSize()) {
  const bool usesOpenCl2 = variant.device->usesOpenCl2();
  const std::string naming = fmt::format("#define VARIANT(name) name##_{}\n", variant.name());
  std::array texts = {naming.c_str(), sources.common, isTuned() ? sources.tuned : sources.naive,
                      usesOpenCl2 ? sources.opencl2 : ""};
  program_ = buildProgram(*variant.device, texts,
                          fmt::format("-cl-std=CL{} -DGROUP_SIZE={} -DTUNED={:d} {}",
                                      usesOpenCl2 ? "2.0" : "1.2", groupSize_, isTuned(), options));
}

cl_kernel Program::findKernel(const std::string& name) {
  auto& kernel = kernels_[name];
  if (!kernel) {
    const std::string fullName = fmt::format("{}_{}", name, variant_->name());
    kernel.reset(
        create("create the kernel " + fullName, clCreateKernel, program_.get(), fullName.c_str()));
  }
  return kernel.get();
}

void Program::launch(std::size_t board, const std::string& name, cl_kernel kernel,
                     const Grid& grid) {
  const std::array<std::size_t, 2> global = {grid.groups[0] * grid.groupSize, grid.groups[1]};
  const std::array<std::size_t, 2> local = {grid.groupSize, 1};
  const std::string action = fmt::format("run the kernel {}_{}", name, variant_->name());
  cl_event event = nullptr;
  checkCl(clEnqueueNDRangeKernel(variant_->device->queue(board), kernel, global.size(), nullptr,
                                 global.data(), local.data(), 0, nullptr, &event),
          action);
  started_.push_back({action, Owned<cl_event, clReleaseEvent>(event)});
  checkCl(clFlush(variant_->device->queue(board)), action);
}

void Program::finish() {
  // A kernel is complete when its children are.
  const cl_profiling_info end =
      variant_->device->usesOpenCl2() ? CL_PROFILING_COMMAND_COMPLETE : CL_PROFILING_COMMAND_END;
  for (const auto& [action, owner] : std::exchange(started_, {})) {
    cl_event event = owner.get();
    checkCl(clWaitForEvents(1, &event), action);
    variant_->kernelTime +=
        profiledTime(event, end) - profiledTime(event, CL_PROFILING_COMMAND_START);
  }
}

bool Program::isRunning() const {
  return std::ranges::any_of(started_, [](const Started& kernel) {
    cl_int status = CL_COMPLETE;
    checkCl(clGetEventInfo(kernel.event.get(), CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status,
                           &status, nullptr),
            kernel.action);
    return status > CL_COMPLETE;
  });
}

void Program::allowPointersTo(const std::string& name, const SharedMemory& memory) {
  const std::array<void*, 1> pointers = {memory.data()};
  checkCl(clSetKernelExecInfo(findKernel(name), CL_KERNEL_EXEC_INFO_SVM_PTRS, sizeof pointers,
                              static_cast<const void*>(pointers.data())),
          "pass shared memory");
}

} // namespace mppasim::apps
