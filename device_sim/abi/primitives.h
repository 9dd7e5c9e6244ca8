// The table of primitives, for C++.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace mppasim::abi {

/// What the compiler and the timing model must assume of a call.
enum class Effect : std::uint8_t {
  Pure,       ///< The result depends only on the arguments and the work-item.
  Plain,      ///< It has side effects, but involves no other work-item.
  Timed,      ///< The same, and its cost depends on the time at which it runs.
  Collective, ///< Work-items call it together, so it is convergent. It is timed, too.
  Runtime     ///< It reaches the OpenCL runtime, and is convergent.
};

enum class Primitive : std::uint8_t {
#define PRIMITIVE(id, name, effect) id,
#include "device_sim/abi/primitives.def"
  None
};

/// Programs may not use names that start with this.
constexpr std::string_view reservedPrefix = "__mppa_";

struct PrimitiveInfo {
  Primitive id;
  std::string_view name;
  Effect effect;
};

inline constexpr auto primitives = std::to_array<PrimitiveInfo>({
#define PRIMITIVE(id, name, effect) {Primitive::id, #name, Effect::effect},
#include "device_sim/abi/primitives.def"
    {Primitive::None, "", Effect::Plain}});

constexpr const PrimitiveInfo& infoOf(Primitive id) {
  return primitives[static_cast<unsigned>(id)];
}

constexpr Primitive primitiveNamed(std::string_view name) {
  for (const PrimitiveInfo& row : primitives)
    if (row.name.ends_with('_') ? name.starts_with(row.name) : name == row.name)
      return row.id;
  return Primitive::None;
}

} // namespace mppasim::abi
