#include "device_sim/results/program_name.h"

#include "device_sim/support/hash.h"

namespace mppasim::results {

std::string ProgramName::tag() const {
  return options.empty() ? label : fmt::format("{}-{:04x}", label, hashOf(options) & 0xffff);
}

std::string ProgramName::shown(std::string_view file) const {
  return file == unnamedSource && !label.empty() ? fileNameOf(label) : std::string(file);
}

bool ProgramNames::add(const ProgramName& name) {
  tags_.insert(name.tag());
  return byDigest_.try_emplace(name.digest, name).second;
}

const ProgramName* ProgramNames::find(std::uint64_t digest) const {
  const auto known = byDigest_.find(digest);
  return tags_.size() < 2 || known == byDigest_.end() ? nullptr : &known->second;
}

Finding ProgramNames::shown(Finding finding) const {
  if (const ProgramName* name = find(finding.program)) {
    finding.file = name->shown(finding.file);
    for (Remark& remark : finding.remarks)
      remark.source.file = name->shown(remark.source.file);
    if (!name->options.empty())
      finding.remarks.push_back({{}, "the program was built with " + name->options});
  }
  return finding;
}

std::string stableSource(std::string_view source) {
  return std::string(source.substr(0, source.rfind("\n\n__constant int pyopencl_defeat_cache_")));
}

std::string labelOf(std::string_view source) {
  return fmt::format("{:06x}", hashOf(stableSource(source)) & 0xffffff);
}

std::string fileNameOf(std::string_view label) { return fmt::format("program-{}.cl", label); }

} // namespace mppasim::results
