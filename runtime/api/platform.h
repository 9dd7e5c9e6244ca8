// What the platform, its devices and contexts share.
#pragma once

#include "runtime/api/handles.h"
#include "runtime/core/platform.h"

namespace mppasim::api {

constexpr std::string_view vendorName = "mppasim";
constexpr cl_version openClVersion = CL_MAKE_VERSION(3, 0, 0);
constexpr cl_version extensionVersion = CL_MAKE_VERSION(1, 0, 0);
constexpr std::string_view icdExtension = "cl_khr_icd";

/// Null if the settings are bad; the first call then prints why.
core::Platform* thePlatform();

/// What the platform's devices offer.
const config::OpenClOffer& offer();
inline bool isOpenCl12() { return offer().isOpenCl12(); }
// These throw CL_INVALID_OPERATION.
void requireOpenCl20();
void requireExtension(std::string_view name);
std::string_view versionText();
std::string_view profileName();

/// NULL means this platform.
Ref<core::Platform> resolvePlatform(cl_platform_id handle);

/// Throws if there are none.
core::Devices devicesOfType(const core::Platform& platform, cl_device_type type);

/// For a query. A program may give up over the answer, so it is noted.
std::size_t largestGroup(const config::Device& chip);

} // namespace mppasim::api
