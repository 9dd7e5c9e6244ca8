// What a device offers to OpenCL programs: a version, a profile and extensions.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace mppasim::config {

enum class OpenClVersion : std::uint8_t { V12, V30 };
enum class Profile : std::uint8_t { Full, Embedded };

/// All that mppasim implements and that a device may do without.
inline constexpr std::string_view extensionNames[] = {
    "cl_ext_cxx_for_opencl",
    "cl_khr_3d_image_writes",
    "cl_khr_async_work_group_copy_fence",
    "cl_khr_byte_addressable_store",
    "cl_khr_depth_images",
    "cl_khr_extended_async_copies",
    "cl_khr_fp16",
    "cl_khr_fp64",
    "cl_khr_global_int32_base_atomics",
    "cl_khr_global_int32_extended_atomics",
    "cl_khr_il_program",
    "cl_khr_image2d_from_buffer",
    "cl_khr_int64_base_atomics",
    "cl_khr_int64_extended_atomics",
    "cl_khr_local_int32_base_atomics",
    "cl_khr_local_int32_extended_atomics",
    "cl_khr_spirv_linkonce_odr",
    "cl_khr_spirv_no_integer_wrap_decoration",
    "cl_khr_srgb_image_writes",
    "cl_khr_subgroup_ballot",
    "cl_khr_subgroup_clustered_reduce",
    "cl_khr_subgroup_extended_types",
    "cl_khr_subgroup_non_uniform_arithmetic",
    "cl_khr_subgroup_non_uniform_vote",
    "cl_khr_subgroup_rotate",
    "cl_khr_subgroup_shuffle",
    "cl_khr_subgroup_shuffle_relative",
    "cl_khr_subgroups",
};

struct OpenClOffer {
  OpenClVersion version = OpenClVersion::V30;
  Profile profile = Profile::Full;
  std::uint64_t listed = 0; ///< A bit for each of `extensionNames`.

  [[nodiscard]] bool isOpenCl12() const { return version == OpenClVersion::V12; }
  /// Whether it is listed, and so is all that it builds on.
  [[nodiscard]] bool has(std::string_view extension) const;
  [[nodiscard]] std::vector<std::string_view> extensions() const;
  /// OpenCL C 3.0's optional features: `__opencl_c_fp64` and so on.
  [[nodiscard]] std::vector<std::string_view> features() const;
};

} // namespace mppasim::config
