// What the runtime needs to know about a compiled kernel.
#pragma once

#include "device_sim/config/device.h"
#include "device_sim/model/nd_range.h"

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace mppasim::compiler {

enum class ParameterKind : std::uint8_t {
  Value,
  Global,
  Constant,
  Local,
  Image,
  Sampler,
  Pipe,
  Queue
};
enum class ImageAccess : std::uint8_t { None, ReadOnly, WriteOnly, ReadWrite };

struct Parameter {
  std::string name;
  std::string typeName;     ///< As written, for CL_KERNEL_ARG_TYPE_NAME.
  std::string baseTypeName; ///< With typedefs resolved.
  ParameterKind kind = ParameterKind::Value;
  ImageAccess access = ImageAccess::None;
  Bytes size = 0; ///< Of a value.
  bool isConst = false;
  bool isRestrict = false;
  bool isVolatile = false;
};

struct Variable {
  std::string name;
  Bytes size = 0;
  unsigned line = 0; ///< 0 if unknown.
};

/// Memory that a kernel's own variables take, measured on the device IR.
struct Footprint {
  Bytes size = 0;
  std::vector<Variable> variables; ///< Largest first.
};

struct KernelInfo {
  std::string name;
  std::vector<Parameter> parameters;
  std::optional<model::Extent> requiredGroupSize;
  bool needsUniformGroups = true;
  bool callsRuntime = false; ///< It enqueues commands, or asks about queues or events.
  std::string attributes;    ///< For CL_KERNEL_ATTRIBUTES.
  Footprint stack;           ///< Without `Device::stackFrame`.
  Footprint local;           ///< Without `__local` arguments.
};

} // namespace mppasim::compiler
