// The limits that OpenCL asks of a device and that a device file doesn't set.
#pragma once

#include "device_sim/abi/launch.h"
#include "runtime/compiler/compiler.h"

#include <CL/cl.h>

#include <cstddef>

namespace mppasim::core::limits {

using abi::printfBufferSize;
using compiler::maxVariableBytes;

/// The size of the largest type, `long16`.
constexpr std::size_t bufferAlignment = 128;
constexpr std::size_t parameterBytes = 4096;
/// Of each kind: constant buffers, samplers, pipes, and images that are read or written.
constexpr unsigned objectArguments = 128;
constexpr cl_command_queue_properties queueProperties =
    CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE;
constexpr std::size_t image2dSize = 16384;
constexpr std::size_t image3dSize = 2048;
constexpr std::size_t imageArraySize = 2048;
constexpr std::size_t imageBufferPixels = std::size_t{1} << 24;
constexpr cl_uint deviceQueues = 16;
constexpr cl_uint preferredDeviceQueueBytes = 1 << 20;
constexpr cl_uint deviceQueueBytes = 16 << 20;
/// What a command takes of its queue on the device until it starts, besides what its block
/// captures.
constexpr cl_uint deviceCommandBytes = 64;
constexpr cl_uint deviceEvents = 1 << 16;
constexpr unsigned childDepth = 4096;
constexpr cl_uint pipePacketBytes = 1024;
/// For each work-item. Nothing keeps count of them, so more do no harm.
constexpr cl_uint pipeReservations = 16;

} // namespace mppasim::core::limits
