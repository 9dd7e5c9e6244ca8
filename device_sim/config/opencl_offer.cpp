#include "device_sim/config/opencl_offer.h"

#include <algorithm>
#include <cassert>
#include <iterator>
#include <utility>

namespace mppasim::config {

bool OpenClOffer::has(std::string_view extension) const {
  const auto* name = std::ranges::find(extensionNames, extension);
  assert(name != std::end(extensionNames));
  if ((listed >> (name - extensionNames) & 1) == 0)
    return false;
  if (extension.starts_with("cl_khr_subgroup_"))
    return has("cl_khr_subgroups");
  if (extension.starts_with("cl_khr_spirv_"))
    return has("cl_khr_il_program");
  return !isOpenCl12() || (extension != "cl_khr_subgroups" && extension != "cl_ext_cxx_for_opencl");
}

std::vector<std::string_view> OpenClOffer::extensions() const {
  std::vector<std::string_view> names;
  std::ranges::copy_if(extensionNames, std::back_inserter(names),
                       [this](std::string_view name) { return has(name); });
  return names;
}

std::vector<std::string_view> OpenClOffer::features() const {
  // Each with the extension that it stands for, if any.
  static constexpr std::pair<std::string_view, std::string_view> all[] = {
      {"__opencl_c_3d_image_writes", "cl_khr_3d_image_writes"},
      {"__opencl_c_atomic_order_acq_rel", ""},
      {"__opencl_c_atomic_order_seq_cst", ""},
      {"__opencl_c_atomic_scope_all_devices", ""},
      {"__opencl_c_atomic_scope_device", ""},
      {"__opencl_c_device_enqueue", ""},
      {"__opencl_c_fp64", "cl_khr_fp64"},
      {"__opencl_c_generic_address_space", ""},
      {"__opencl_c_images", ""},
      {"__opencl_c_int64", ""},
      {"__opencl_c_pipes", ""},
      {"__opencl_c_program_scope_global_variables", ""},
      {"__opencl_c_read_write_images", ""},
      {"__opencl_c_subgroups", "cl_khr_subgroups"},
      {"__opencl_c_work_group_collective_functions", ""},
  };
  std::vector<std::string_view> names;
  for (const auto& [feature, extension] : all)
    if (extension.empty() || has(extension))
      names.push_back(feature);
  return names;
}

} // namespace mppasim::config
