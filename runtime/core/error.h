// An OpenCL error code with its reason in words.
#pragma once

#include <CL/cl.h>
#include <fmt/format.h>

#include <stdexcept>
#include <string>
#include <string_view>

namespace mppasim::core {

class Context;
class Platform;

class Error : public std::runtime_error {
public:
  template <typename... Arguments>
  Error(cl_int code, fmt::format_string<const Arguments&...> reason, const Arguments&... arguments)
      : std::runtime_error(fmt::format(reason, arguments...)), code_(code) {}

  [[nodiscard]] cl_int code() const { return code_; }

private:
  cl_int code_;
};

/// An error that the simulated device causes and another device might not. These are what users
/// run the simulator to learn, so they are printed without being asked for.
class Refusal : public Error {
public:
  using Error::Error;
};

/// Marks an error whose cause has been noted as trouble of a kind of its own.
class Noted {};

template <typename Base>
class AlreadyNoted : public Base, public Noted {
public:
  using Base::Base;
};

/// A query that the platform doesn't know.
class UnknownQuery : public Error {
public:
  using Error::Error;
};

template <typename... Arguments>
void require(bool condition, cl_int code, fmt::format_string<const Arguments&...> reason,
             const Arguments&... arguments) {
  if (!condition)
    throw Error(code, reason, arguments...);
}

constexpr bool isFailedBuild(cl_int code) {
  return code == CL_BUILD_PROGRAM_FAILURE || code == CL_COMPILE_PROGRAM_FAILURE ||
         code == CL_LINK_PROGRAM_FAILURE;
}

/// Tells the context's callback, if there is one, and perhaps stderr about the exception that is
/// being handled, and gives its OpenCL error code. `operation` is what failed. There is no platform
/// if the settings are bad.
cl_int reportCurrentException(std::string_view operation, Platform* platform,
                              const Context* context) noexcept;

void printError(std::string_view message);
/// Unless the same has been printed before.
void printNoteOnce(const std::string& message);

} // namespace mppasim::core
