// A ring of packets in global memory, which only kernels read and write.
#pragma once

#include "runtime/core/memory.h"

namespace mppasim::core {

class Pipe final : public Memory {
public:
  Pipe(Context& context, cl_mem_flags flags, cl_uint packetSize, cl_uint capacity,
       std::vector<cl_pipe_properties> properties);

  [[nodiscard]] cl_mem_object_type type() const override { return CL_MEM_OBJECT_PIPE; }
  [[nodiscard]] cl_uint packetSize() const { return packetSize_; }
  [[nodiscard]] cl_uint capacity() const { return capacity_; }
  [[nodiscard]] const std::vector<cl_pipe_properties>& pipeProperties() const {
    return pipeProperties_;
  }
  /// A kernel gets a pipe as it does an image: the width is its capacity, and a row one packet.
  [[nodiscard]] abi::ImageLayout layout() const {
    return {.width = capacity_, .height = 1, .depth = 1, .arraySize = 1, .rowPitch = packetSize_};
  }

private:
  cl_uint packetSize_;
  cl_uint capacity_;
  std::vector<cl_pipe_properties> pipeProperties_;
};

} // namespace mppasim::core
