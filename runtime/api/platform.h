// What the platform, its devices and contexts share.
#pragma once

#include "runtime/api/handles.h"
#include "runtime/core/platform.h"

namespace mppasim::api {

constexpr std::string_view profileName = "FULL_PROFILE";
constexpr std::string_view vendorName = "mppasim";
constexpr cl_version openClVersion = CL_MAKE_VERSION(3, 0, 0);
constexpr cl_version extensionVersion = CL_MAKE_VERSION(1, 0, 0);
constexpr std::string_view icdExtension = "cl_khr_icd";

/// Null if the settings are bad; the first call then prints why.
core::Platform* thePlatform();

/// Whether the platform stops at OpenCL 1.2, as Kalray's first toolchain did.
bool isOpenCl12();
/// Throws CL_INVALID_OPERATION if it does.
void requireOpenCl20();
std::string_view versionText();

/// NULL means this platform.
Ref<core::Platform> resolvePlatform(cl_platform_id handle);

/// Throws if there are none.
core::Devices devicesOfType(const core::Platform& platform, cl_device_type type);

/// For a query. A program may give up over the answer, so it is noted.
std::size_t largestGroup(const config::Device& chip);

} // namespace mppasim::api
