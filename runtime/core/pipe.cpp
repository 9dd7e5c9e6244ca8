#include "runtime/core/pipe.h"

#include <cstring>

namespace mppasim::core {

Pipe::Pipe(Context& context, cl_mem_flags flags, cl_uint packetSize, cl_uint capacity,
           std::vector<cl_pipe_properties> properties)
    : Memory(context, {flags}, sizeof(abi::PipeHeader) + (std::size_t{packetSize} * capacity)),
      packetSize_(packetSize), capacity_(capacity), pipeProperties_(std::move(properties)) {
  const abi::PipeHeader empty{.writing = {.allowance = capacity}};
  std::memcpy(data(), &empty, sizeof(empty));
}

} // namespace mppasim::core
