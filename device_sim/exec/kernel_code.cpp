#include "device_sim/exec/kernel_code.h"

#include <cstring>

namespace mppasim::exec {

bool Warmup::isWarming(bool mayLeaveLockstep) const {
  return weight_ > (mayLeaveLockstep ? large : huge) && timeLeft() > Seconds::zero();
}

/// A first launch may be the only one, so it gets as long as optimising would take: that wastes at
/// most half of the time. A kernel that is launched again will likely be launched often, so it gets
/// less, unless optimising takes very long.
Warmup::Seconds Warmup::timeLeft() const {
  constexpr Seconds perWeight{150e-6};
  constexpr Seconds veryLong{20};
  const Seconds optimising = static_cast<double>(weight_) * perWeight;
  const Seconds spent{spent_.load()};
  return spent == Seconds::zero() ? optimising
                                  : optimising * std::min(optimising / veryLong, 1.0) - spent;
}

KernelCode::KernelCode(std::string_view deviceIr, const config::Settings& settings,
                       std::string_view name, abi::Checking checking)
    : deviceIr_(deviceIr), device_(settings.device), checking_(checking),
      layout_(codegen::describeKernel(deviceIr, name, settings.device, checking, settings.ir)) {}

codegen::Specialization KernelCode::specializationFor(const abi::Launch& launch) const {
  codegen::Specialization known;
  // The layout of these kernels depends on the order of their blocks and values.
  if (checking_ != abi::Checking::Off || layout_.hasMeetings || layout_.mayWait)
    return known;
  for (std::uint32_t region = 0; region < layout_.regions.size(); ++region)
    if (const abi::RegionInfo& info = layout_.regions[region]; info.parameter && !info.isInternal)
      if (const auto* image =
              std::get_if<abi::ImageArgument>(&launch.arguments.at(*info.parameter)))
        known.images[region] = {image->layout.channelOrder, image->layout.channelType};
  for (const auto& [parameter, offset] : layout_.samplers) {
    const auto& value = std::get<abi::ValueArgument>(launch.arguments.at(parameter));
    std::memcpy(&known.samplers[offset], value.data(),
                std::min(value.size(), sizeof(std::uint32_t)));
  }
  return known;
}

const codegen::WaveMapping& KernelCode::mappingFor(const model::Extent& local) {
  if (mapping_.first != local)
    mapping_ = {local, codegen::waveMappingFor(layout_, local, device_)};
  return mapping_.second;
}

codegen::CodeKind KernelCode::kindFor(const abi::Launch& launch) {
  codegen::CodeKind kind{.isDetailed =
                             launch.variant != nullptr ||
                             std::ranges::any_of(launch.probes, &model::LaunchProbe::wantsDetail),
                         .specialization = specializationFor(launch)};
  if (launch.engine == config::Engine::Lockstep)
    kind.wave = mappingFor(launch.range.local);
  return kind;
}

Warmup& KernelCode::warmupFor(const codegen::Specialization& specialization) {
  if (const auto known = warmups_.find(specialization); known != warmups_.end())
    return known->second;
  std::uint64_t weight = layout_.weight;
  if (!specialization.empty())
    weight = codegen::weighKernel(deviceIr_, layout_.name, device_, specialization);
  return warmups_.try_emplace(specialization, weight).first->second;
}

const codegen::HostCode& KernelCode::get(codegen::Jit& jit, const codegen::CodeKind& kind) {
  codegen::HostCode& code = code_[kind];
  if (!code.entry)
    code = jit.compile(deviceIr_, layout_.name, kind);
  return code;
}

bool KernelCode::startsQuick(codegen::Jit& jit, const codegen::CodeKind& best,
                             bool mayLeaveLockstep) {
  // The cheap tests come first, since weighing a specialization lowers the kernel again.
  return Warmup(layout_.weight).isWarming(mayLeaveLockstep) && !has(jit, best) &&
         warmupFor(best.specialization).isWarming(mayLeaveLockstep);
}

bool KernelCode::has(codegen::Jit& jit, const codegen::CodeKind& kind) {
  const auto [code, isNew] = code_.try_emplace(kind);
  if (isNew)
    code->second = jit.findInCache(deviceIr_, layout_.name, kind);
  return code->second.entry != nullptr;
}

} // namespace mppasim::exec
