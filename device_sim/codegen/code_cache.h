// Where host code outlives its process.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>

namespace mppasim::codegen {

/// Gives the object file that it has kept under `key`, or else calls `make` and keeps that
/// unless it is empty. An empty function keeps nothing.
using CodeCache = std::function<std::string(std::span<const std::string_view> key,
                                            const std::function<std::string()>& make)>;

} // namespace mppasim::codegen
