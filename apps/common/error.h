// The two ways in which an app fails.
#pragma once

#include <fmt/format.h>

#include <stdexcept>
#include <utility>

namespace mppasim::apps {

/// Bad input, or a failure of the system or of OpenCL.
class Error : public std::runtime_error {
public:
  template <typename... Args>
  explicit Error(fmt::format_string<Args...> format, Args&&... args)
      : std::runtime_error(fmt::format(format, std::forward<Args>(args)...)) {}
};

/// The device's result differs from the host's reference.
class Mismatch : public Error {
public:
  using Error::Error;
};

} // namespace mppasim::apps
