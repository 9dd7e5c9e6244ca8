// The two ways of running a kernel on the host. Both give the same results, counts and times.
#pragma once

#include <cstdint>
#include <string_view>

namespace mppasim::config {

enum class Engine : std::uint8_t { Fibers, Lockstep };

constexpr std::string_view nameOf(Engine engine) {
  return engine == Engine::Fibers ? "fibers" : "lockstep";
}

} // namespace mppasim::config
