#include "runtime/api/platform.h"

#include "runtime/api/entry.h"
#include "runtime/api/info.h"
#include "runtime/api/observers.h"
#include "runtime/api/results.h"

namespace mppasim::api {
namespace {

void getPlatformIds(cl_uint capacity, cl_platform_id* platforms, cl_uint* count) {
  require(platforms != nullptr || count != nullptr, CL_INVALID_VALUE,
          "neither the platforms nor their number is asked for");
  const core::Platform* platform = thePlatform();
  storeIfWanted(count, 0);
  require(platform != nullptr, CL_PLATFORM_NOT_FOUND_KHR, "the settings are bad");
  deliverList(std::array{handleOf<cl_platform_id>(platform)}, capacity, platforms, count);
}

Info platformInfo(cl_platform_info name) {
  const std::array extensions{icdExtension, resultsExtension};
  if (isOpenCl12() && name >= CL_PLATFORM_HOST_TIMER_RESOLUTION &&
      name <= CL_PLATFORM_EXTENSIONS_WITH_VERSION)
    failUnknownQuery(name);
  switch (name) {
  case CL_PLATFORM_PROFILE: return Info::text(profileName());
  case CL_PLATFORM_VERSION: return Info::text(versionText());
  case CL_PLATFORM_NUMERIC_VERSION: return Info::of<cl_version>(openClVersion);
  case CL_PLATFORM_NAME: return Info::text("mppasim");
  case CL_PLATFORM_VENDOR: return Info::text(vendorName);
  case CL_PLATFORM_EXTENSIONS: return Info::joined(extensions, ' ');
  case CL_PLATFORM_EXTENSIONS_WITH_VERSION: return Info::versioned(extensions, extensionVersion);
  case CL_PLATFORM_HOST_TIMER_RESOLUTION: return Info::of<cl_ulong>(0);
  case CL_PLATFORM_ICD_SUFFIX_KHR: return Info::text("MPPASIM");
  default: return platformResults(name);
  }
}

void getPlatformInfo(cl_platform_id platform, cl_platform_info name, size_t capacity, void* value,
                     size_t* size) {
  resolvePlatform(platform);
  platformInfo(name).deliver(capacity, value, size);
}

void unloadCompiler() {}

void unloadPlatformCompiler(cl_platform_id platform) { resolve(platform); }

void* CL_API_CALL extensionFunction(const char* name) {
  const cl_icd_dispatch& table = dispatchTable();
  const auto address = [](auto* function) { return reinterpret_cast<void*>(function); };
  const std::pair<std::string_view, void*> functions[] = {
      {"clIcdGetPlatformIDsKHR", address(entry<"clIcdGetPlatformIDsKHR", getPlatformIds>)},
      {"clGetFindingsInfoMPPASIM", address(entry<"clGetFindingsInfoMPPASIM", getFindingsInfo>)},
      {"clCreateProgramWithILKHR", address(table.clCreateProgramWithIL)},
      {"clGetKernelSubGroupInfoKHR", address(table.clGetKernelSubGroupInfoKHR)},
  };
  for (const auto& [known, function] : functions)
    if (name != nullptr && name == known)
      return function;
  return nullptr;
}

void* CL_API_CALL platformExtensionFunction(cl_platform_id platform, const char* name) {
  const cl_int status =
      guard("clGetExtensionFunctionAddressForPlatform", [&] { resolve(platform); });
  return status == CL_SUCCESS ? extensionFunction(name) : nullptr;
}

} // namespace

core::Platform* thePlatform() {
  static core::Platform* const platform = []() -> core::Platform* {
    try {
      return core::Object::make<core::Platform>(config::Settings::fromEnvironment(),
                                                attachObservers)
          .detach();
    } catch (const std::exception& error) {
      core::printError(error.what());
      return nullptr;
    }
  }();
  return platform;
}

const config::OpenClOffer& offer() { return thePlatform()->settings().device.openCl; }

void requireOpenCl20() {
  require(!isOpenCl12(), CL_INVALID_OPERATION, "{} offers only OpenCL 1.2",
          thePlatform()->settings().device.name);
}

void requireExtension(std::string_view name) {
  require(offer().has(name), CL_INVALID_OPERATION, "{} doesn't offer {}",
          thePlatform()->settings().device.name, name);
}

std::string_view profileName() {
  return offer().profile == config::Profile::Full ? "FULL_PROFILE" : "EMBEDDED_PROFILE";
}

std::string_view versionText() {
  return isOpenCl12() ? "OpenCL 1.2 mppasim " MPPASIM_VERSION
                      : "OpenCL 3.0 mppasim " MPPASIM_VERSION;
}

Ref<core::Platform> resolvePlatform(cl_platform_id handle) {
  return resolve(handle != nullptr ? handle : handleOf<cl_platform_id>(thePlatform()));
}

core::Devices devicesOfType(const core::Platform& platform, cl_device_type type) {
  thePlatform()->warnOfChangedVariables();
  constexpr cl_device_type knownTypes = CL_DEVICE_TYPE_DEFAULT | CL_DEVICE_TYPE_CPU |
                                        CL_DEVICE_TYPE_GPU | CL_DEVICE_TYPE_ACCELERATOR |
                                        CL_DEVICE_TYPE_CUSTOM;
  // OpenCV keeps the type in an `int`, so its CL_DEVICE_TYPE_ALL has the upper bits set too.
  require(static_cast<cl_uint>(type) == CL_DEVICE_TYPE_ALL ||
              (type != 0 && (type & ~knownTypes) == 0),
          CL_INVALID_DEVICE_TYPE, "{:#x} is not a device type", type);
  if ((type & CL_DEVICE_TYPE_ACCELERATOR) != 0)
    return platform.devices();
  if ((type & CL_DEVICE_TYPE_DEFAULT) == 0) {
    const std::string_view name = (type & CL_DEVICE_TYPE_GPU) != 0   ? "CL_DEVICE_TYPE_GPU"
                                  : (type & CL_DEVICE_TYPE_CPU) != 0 ? "CL_DEVICE_TYPE_CPU"
                                                                     : "CL_DEVICE_TYPE_CUSTOM";
    thePlatform()->troubles().add({results::Trouble::Kind::DeviceType, std::string(name)});
    if (!platform.settings().isPosingAsGpu())
      throw core::AlreadyNoted<Error>(
          CL_DEVICE_NOT_FOUND, "{} was asked for, but the devices are CL_DEVICE_TYPE_ACCELERATOR",
          name);
  }
  if (platform.settings().isPosingAsGpu() && type != CL_DEVICE_TYPE_DEFAULT)
    return platform.devices();
  return {platform.devices().front()};
}

std::size_t largestGroup(const config::Device& chip) {
  constexpr auto query = results::Trouble::Kind::LimitQuery;
  if (results::TroubleLog& troubles = thePlatform()->troubles(); !troubles.isStanding(query))
    troubles.add({query, "the largest work-group"});
  return chip.maxWorkGroupSize;
}

void addPlatformEntries(cl_icd_dispatch& table) {
  table.clGetPlatformIDs = entry<"clGetPlatformIDs", getPlatformIds>;
  table.clGetPlatformInfo = entry<"clGetPlatformInfo", getPlatformInfo>;
  table.clUnloadCompiler = entry<"clUnloadCompiler", unloadCompiler>;
  table.clUnloadPlatformCompiler = entry<"clUnloadPlatformCompiler", unloadPlatformCompiler>;
  table.clGetExtensionFunctionAddress = extensionFunction;
  table.clGetExtensionFunctionAddressForPlatform = platformExtensionFunction;
}

} // namespace mppasim::api
