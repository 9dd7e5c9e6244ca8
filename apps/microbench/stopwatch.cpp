#include "apps/microbench/stopwatch.h"

#include "apps/common/error.h"
#include "apps/microbench/kernel_sources.h"

#include <algorithm>
#include <array>
#include <bit>
#include <vector>

namespace mppasim::apps::microbench {
namespace {

constexpr std::size_t largestBuffer = std::size_t{64} << 20;
constexpr std::size_t smallestBuffer = std::size_t{1} << 20;
constexpr std::size_t largestTile = std::size_t{32} << 10;

} // namespace

Stopwatch::Stopwatch(const Device& device, std::size_t repeats)
    : device_(&device), repeats_(repeats),
      cyclesPerNanosecond_(device.query<cl_uint>(CL_DEVICE_MAX_CLOCK_FREQUENCY) / 1000.0),
      bufferSize_(std::bit_floor(std::min<std::size_t>(
          device.query<cl_ulong>(CL_DEVICE_GLOBAL_MEM_SIZE) / 4, largestBuffer))),
      tileSize_(std::bit_floor(std::min<std::size_t>(
          device.query<cl_ulong>(CL_DEVICE_LOCAL_MEM_SIZE) / 2, largestTile))) {
  if (cyclesPerNanosecond_ == 0)
    throw Error("{} doesn't tell its clock's frequency", device.name());
  if (bufferSize_ < smallestBuffer || tileSize_ < 64)
    throw Error("{} needs at least 4 MiB of global and 128 B of local memory", device.name());
  std::array texts{kernelSources.common};
  program_ = buildProgram(device, texts, "");
  zeros_ = makeZeros(bufferSize_);
  out_ = makeZeros(smallestBuffer);
}

Stopwatch::Memory Stopwatch::makeZeros(std::size_t size) const {
  Memory memory(create("allocate a buffer", clCreateBuffer, device_->context(), CL_MEM_READ_WRITE,
                       size, nullptr));
  const cl_uint zero = 0;
  checkCl(clEnqueueFillBuffer(device_->queue(), memory.get(), &zero, sizeof zero, 0, size, 0,
                              nullptr, nullptr),
          "fill a buffer");
  device_->finish();
  return memory;
}

double Stopwatch::nanoseconds(const std::string& action,
                              const std::function<cl_int(cl_event*)>& enqueue) {
  std::vector<std::chrono::nanoseconds> times(repeats_);
  std::ranges::generate(times, [&] { return timeCommand(action, enqueue); });
  std::ranges::sort(times);
  return static_cast<double>(times[(times.size() - 1) / 2].count());
}

double Stopwatch::cycles(const Run& run) {
  const std::string action = "run the kernel " + run.kernel;
  auto& kernel = kernels_[run.kernel];
  if (!kernel)
    kernel.reset(create(action, clCreateKernel, program_.get(), run.kernel.c_str()));
  cl_uint index = 0;
  for (cl_mem buffer : {zeros_.get(), out_.get()})
    checkCl(clSetKernelArg(kernel.get(), index++, sizeof(cl_mem), &buffer), action);
  checkCl(clSetKernelArg(kernel.get(), index++, tileSize_, nullptr), action);
  for (const std::size_t number : {run.turns, run.count, run.strideBytes / sizeof(cl_uint)}) {
    const auto value = static_cast<cl_uint>(number);
    checkCl(clSetKernelArg(kernel.get(), index++, sizeof value, &value), action);
  }

  const std::array<std::size_t, 2> local{run.groupSize, 1};
  std::array global = local;
  global.at(run.isAlongY ? 1 : 0) *= run.groups;
  return cyclesPerNanosecond_ * nanoseconds(action, [&](cl_event* event) {
           return clEnqueueNDRangeKernel(device_->queue(), kernel.get(), 2, nullptr, global.data(),
                                         local.data(), 0, nullptr, event);
         });
}

double Stopwatch::cyclesPerTurn(Run run) {
  const double once = cycles(run);
  const auto turns = static_cast<double>(run.turns);
  run.turns *= 2;
  return (cycles(run) - once) / turns;
}

double Stopwatch::cyclesPerStep(const std::string& kernel, std::size_t groupSize) {
  return cyclesPerTurn({.kernel = kernel, .turns = 512, .groupSize = groupSize}) / stepsPerTurn;
}

double Stopwatch::nanosecondsToWrite(std::size_t bytes) {
  const std::vector<std::byte> source(bytes);
  return nanoseconds("write a buffer", [&](cl_event* event) {
    return clEnqueueWriteBuffer(device_->queue(), zeros_.get(), CL_TRUE, 0, bytes, source.data(), 0,
                                nullptr, event);
  });
}

double Stopwatch::nanosecondsToCopy(std::size_t bytes) {
  return nanoseconds("copy a buffer", [&](cl_event* event) {
    return clEnqueueCopyBuffer(device_->queue(), zeros_.get(), zeros_.get(), 0, bufferSize_ / 2,
                               bytes, 0, nullptr, event);
  });
}

} // namespace mppasim::apps::microbench
