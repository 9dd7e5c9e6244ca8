#include "device_sim/config/device_keys.h"

#include "device_sim/support/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <type_traits>
#include <utility>

namespace mppasim::config {
namespace {

/// The field that a chain of member pointers leads to.
template <auto... members>
constexpr DeviceKey::Field fieldAt{[](const Device& device) -> std::uint64_t {
                                     return static_cast<std::uint64_t>((device.*....*members));
                                   },
                                   [](Device& device, std::uint64_t value) {
                                     auto& field = (device.*....*members);
                                     field = static_cast<std::remove_reference_t<decltype(field)>>(
                                         value);
                                   }};

template <auto member>
constexpr DeviceKey::Field slotAt = fieldAt<&Device::slots, member>;
template <auto member>
constexpr DeviceKey::Field traitAt = fieldAt<&Device::compiler, member>;
template <auto member>
constexpr DeviceKey::Field costAt = fieldAt<&Device::costs, member>;
template <auto member>
constexpr DeviceKey::Field latencyAt = fieldAt<&Device::latencies, member>;
template <auto member>
constexpr DeviceKey::Field bandwidthAt = fieldAt<&Device::bandwidths, member>;
template <auto member>
constexpr DeviceKey::Field energyAt = fieldAt<&Device::energy, member>;

template <auto member>
constexpr DeviceKey::Field cacheAt = fieldAt<&Device::cache, member>;
template <auto... members>
constexpr DeviceKey::Field level2At = fieldAt<&Device::level2, members...>;
template <auto... members>
constexpr DeviceKey::Field level3At = fieldAt<&Device::level3, members...>;
template <auto... members>
constexpr DeviceKey::Field localAt = fieldAt<&Device::local, members...>;
template <auto member>
constexpr DeviceKey::Field pipelineAt = fieldAt<&Device::pipeline, member>;

template <std::size_t index>
constexpr DeviceKey::Field priceAt{
    [](const Device& device) { return std::get<index>(device.mathPrices); },
    [](Device& device, std::uint64_t value) { std::get<index>(device.mathPrices) = value; }};

constexpr std::string_view memorySystemNames[] = {"pages", "lines"};
constexpr std::string_view switchNames[] = {"off", "on"};
constexpr std::string_view dialectNames[] = {"opencl", "k1"};
constexpr std::string_view versionNames[] = {"1.2", "3.0"};
constexpr std::string_view profileNames[] = {"full", "embedded"};
constexpr std::string_view splitNames[] = {"columns", "all"};
constexpr std::string_view scopeNames[] = {"unit", "pe"};
constexpr std::string_view replacementNames[] = {"fifo", "lru", "random"};
constexpr std::string_view writePolicyNames[] = {"back", "through"};
constexpr std::string_view pathNames[] = {"cached", "direct"};

constexpr Bounds oneOf(std::span<const std::string_view> names) {
  return {Quantity::Count, 0, names.size() - 1, names};
}
constexpr Bounds anyOf(std::span<const std::string_view> names) {
  return {Quantity::Set, 0, (std::uint64_t{1} << names.size()) - 1, names};
}
constexpr Bounds countUpTo(std::uint64_t most) { return {Quantity::Count, 1, most}; }

constexpr Bytes oneMebibyte = Bytes{1} << 20;
constexpr Bytes oneGibibyte = Bytes{1} << 30;
constexpr Bounds switchBounds{Quantity::Count, 0, 1, switchNames};
constexpr Bounds optionalSlotBounds{Quantity::Count, 0, 64};
constexpr Bounds costBounds{Quantity::Count, 0, 10'000};
constexpr Bounds latencyBounds{Quantity::Count, 0, 10'000'000};
constexpr Bounds energyBounds{Quantity::Count, 0, 1'000'000};
constexpr Bounds levelSizeBounds{Quantity::Size, 0, 64 * oneMebibyte};
constexpr Bounds bankCountBounds{Quantity::Count, 0, 1024};
constexpr Bounds bankWidthBounds{Quantity::Size, 1, oneMebibyte};
// At the least rate, 64 bits of nanoseconds still last for petabytes.
constexpr Bounds rateBounds{Quantity::Rate, 1'000'000, 1'000'000'000'000'000};

constexpr DeviceKey keyTable[] = {
    {"boards", fieldAt<&Device::boards>, countUpTo(64)},
    {"compute_units", fieldAt<&Device::computeUnits>, countUpTo(1024)},
    {"pes_per_unit", fieldAt<&Device::pesPerUnit>, countUpTo(256)},
    {"max_work_group_size", fieldAt<&Device::maxWorkGroupSize>, countUpTo(4096)},
    {"local_memory", fieldAt<&Device::localMemory>, {Quantity::Size, 1, 64 * oneMebibyte}},
    {"stack_size", fieldAt<&Device::stackSize>, {Quantity::Size, 1, oneMebibyte}},
    {"stack_frame", fieldAt<&Device::stackFrame>, {Quantity::Size, 0, oneMebibyte}},
    {"global_memory", fieldAt<&Device::globalMemory>, {Quantity::Size, 64, 64 * oneGibibyte}},
    {"memory_system", fieldAt<&Device::memorySystem>, oneOf(memorySystemNames)},
    {"page_size", fieldAt<&Device::pageSize>, {Quantity::Size, 64, oneGibibyte}},
    {"pages_per_pe", fieldAt<&Device::pagesPerPe>, countUpTo(4096)},
    {"page_replacement", cacheAt<&FirstLevel::replacement>, oneOf(replacementNames)},
    {"clock_mhz", fieldAt<&Device::clockMhz>, countUpTo(100'000)},
    {"dialect", fieldAt<&Device::dialect>, oneOf(dialectNames)},

    {"opencl.version", fieldAt<&Device::openCl, &OpenClOffer::version>, oneOf(versionNames)},
    {"opencl.profile", fieldAt<&Device::openCl, &OpenClOffer::profile>, oneOf(profileNames)},
    {"opencl.extensions", fieldAt<&Device::openCl, &OpenClOffer::listed>, anyOf(extensionNames)},

    {"dispatch.split", fieldAt<&Device::dispatch, &DispatchRule::split>, oneOf(splitNames)},
    {"dispatch.group_on", fieldAt<&Device::dispatch, &DispatchRule::groupOn>, oneOf(scopeNames)},

    {"cache.path", cacheAt<&FirstLevel::path>, oneOf(pathNames)},
    {"cache.ways", cacheAt<&FirstLevel::ways>, countUpTo(64)},
    {"cache.writes", cacheAt<&FirstLevel::writes>, oneOf(writePolicyNames)},
    {"cache.prefetch", cacheAt<&FirstLevel::prefetch>, {Quantity::Count, 0, 16}},
    {"cache.shared_size", level2At<&Level::size>, levelSizeBounds},
    {"cache.shared_ways", level2At<&Level::ways>, countUpTo(64)},
    {"cache.shared_latency", level2At<&Level::latency>, latencyBounds},

    {"level2.block_size", level2At<&Level::blockSize>, levelSizeBounds},
    {"level2.scope", level2At<&Level::scope>, oneOf(scopeNames)},
    {"level2.replacement", level2At<&Level::replacement>, oneOf(replacementNames)},
    {"level2.writes", level2At<&Level::writes>, oneOf(writePolicyNames)},
    {"level2.banks", level2At<&Level::banks, &Banks::count>, bankCountBounds},
    {"level2.bank_width", level2At<&Level::banks, &Banks::width>, bankWidthBounds},
    {"level2.store_cycles", level2At<&Level::banks, &Banks::storeCycles>, costBounds},

    {"level3.size", level3At<&Level::size>, levelSizeBounds},
    {"level3.ways", level3At<&Level::ways>, countUpTo(64)},
    {"level3.latency", level3At<&Level::latency>, latencyBounds},
    {"level3.block_size", level3At<&Level::blockSize>, levelSizeBounds},
    {"level3.scope", level3At<&Level::scope>, oneOf(scopeNames)},
    {"level3.replacement", level3At<&Level::replacement>, oneOf(replacementNames)},
    {"level3.writes", level3At<&Level::writes>, oneOf(writePolicyNames)},
    {"level3.banks", level3At<&Level::banks, &Banks::count>, bankCountBounds},
    {"level3.bank_width", level3At<&Level::banks, &Banks::width>, bankWidthBounds},
    {"level3.store_cycles", level3At<&Level::banks, &Banks::storeCycles>, costBounds},

    {"local.path", localAt<&LocalAccess::path>, oneOf(pathNames)},
    {"local.latency", localAt<&LocalAccess::latency>, latencyBounds},
    {"local.interleave", localAt<&LocalAccess::interleave>, {Quantity::Size, 1, 64 * oneMebibyte}},
    {"local.banks", localAt<&LocalAccess::banks, &Banks::count>, bankCountBounds},
    {"local.bank_width", localAt<&LocalAccess::banks, &Banks::width>, bankWidthBounds},
    {"local.store_cycles", localAt<&LocalAccess::banks, &Banks::storeCycles>, costBounds},

    {"atomics.local_hold", fieldAt<&Device::atomics, &AtomicHolds::local>, costBounds},
    {"atomics.global_hold", fieldAt<&Device::atomics, &AtomicHolds::global>, costBounds},

    {"slots.alu", slotAt<&IssueSlots::alu>, countUpTo(64)},
    {"slots.multiply", slotAt<&IssueSlots::multiply>, countUpTo(64)},
    {"slots.memory", slotAt<&IssueSlots::memory>, countUpTo(64)},
    {"slots.issue", slotAt<&IssueSlots::issue>, optionalSlotBounds},
    {"slots.full_alu", slotAt<&IssueSlots::fullAlu>, optionalSlotBounds},
    {"slots.float_add", slotAt<&IssueSlots::floatAdd>, optionalSlotBounds},
    {"slots.read_port", slotAt<&IssueSlots::readPort>, optionalSlotBounds},

    {"registers.count", fieldAt<&Device::registers, &Registers::count>, {Quantity::Count, 0, 4096}},
    {"registers.size", fieldAt<&Device::registers, &Registers::size>, {Quantity::Size, 1, 128}},

    {"compiler.combining", traitAt<&CompilerTraits::combines>, switchBounds},
    {"compiler.hardware_loops", traitAt<&CompilerTraits::usesHardwareLoops>, switchBounds},
    {"compiler.pipelining", traitAt<&CompilerTraits::pipelinesLoops>, switchBounds},
    {"compiler.split_vloads", traitAt<&CompilerTraits::splitsVloads>, switchBounds},

    {"widths.vector", fieldAt<&Device::widths, &Widths::vector>, {Quantity::Size, 1, 128}},
    {"widths.access", fieldAt<&Device::widths, &Widths::access>, {Quantity::Size, 1, 128}},

    {"pipeline.alu", pipelineAt<&Pipeline::alu>, countUpTo(1000)},
    {"pipeline.multiply", pipelineAt<&Pipeline::multiply>, countUpTo(1000)},
    {"pipeline.float", pipelineAt<&Pipeline::floatOp>, countUpTo(1000)},
    {"pipeline.load", pipelineAt<&Pipeline::load>, countUpTo(1000)},
    {"pipeline.store_data", pipelineAt<&Pipeline::storeData>, {Quantity::Count, 0, 1000}},

    {"costs.alu", costAt<&InstructionCosts::alu>, costBounds},
    {"costs.multiply", costAt<&InstructionCosts::multiply>, costBounds},
    {"costs.divide", costAt<&InstructionCosts::divide>, costBounds},
    // Never zero: the costs of doubles are scaled by `double / float`.
    {"costs.float", costAt<&InstructionCosts::floatOp>, countUpTo(costBounds.most)},
    {"costs.double", costAt<&InstructionCosts::doubleOp>, costBounds},
    {"costs.float_divide", costAt<&InstructionCosts::floatDivide>, costBounds},
    {"costs.sqrt", costAt<&InstructionCosts::sqrt>, costBounds},
    {"costs.fast_sqrt", costAt<&InstructionCosts::fastSqrt>, costBounds},
    {"costs.math_function", costAt<&InstructionCosts::mathFunction>, costBounds},
    {"costs.memory", costAt<&InstructionCosts::memory>, costBounds},
    {"costs.local_atomic", costAt<&InstructionCosts::localAtomic>, costBounds},
    {"costs.branch", costAt<&InstructionCosts::branch>, costBounds},
    {"costs.repack", costAt<&InstructionCosts::repack>, costBounds},
    {"costs.unaligned", costAt<&InstructionCosts::unaligned>, costBounds},
    {"costs.taken_branch", costAt<&InstructionCosts::takenBranch>, costBounds},
    {"costs.loop_setup", costAt<&InstructionCosts::loopSetup>, costBounds},

    {"math.sin", priceAt<0>, costBounds},
    {"math.cos", priceAt<1>, costBounds},
    {"math.tan", priceAt<2>, costBounds},
    {"math.asin", priceAt<3>, costBounds},
    {"math.acos", priceAt<4>, costBounds},
    {"math.atan", priceAt<5>, costBounds},
    {"math.atan2", priceAt<6>, costBounds},
    {"math.sinpi", priceAt<7>, costBounds},
    {"math.cospi", priceAt<8>, costBounds},
    {"math.sinh", priceAt<9>, costBounds},
    {"math.cosh", priceAt<10>, costBounds},
    {"math.tanh", priceAt<11>, costBounds},
    {"math.asinh", priceAt<12>, costBounds},
    {"math.acosh", priceAt<13>, costBounds},
    {"math.atanh", priceAt<14>, costBounds},
    {"math.exp", priceAt<15>, costBounds},
    {"math.exp2", priceAt<16>, costBounds},
    {"math.exp10", priceAt<17>, costBounds},
    {"math.expm1", priceAt<18>, costBounds},
    {"math.log", priceAt<19>, costBounds},
    {"math.log2", priceAt<20>, costBounds},
    {"math.log10", priceAt<21>, costBounds},
    {"math.log1p", priceAt<22>, costBounds},
    {"math.pow", priceAt<23>, costBounds},
    {"math.cbrt", priceAt<24>, costBounds},
    {"math.hypot", priceAt<25>, costBounds},
    {"math.erf", priceAt<26>, costBounds},
    {"math.erfc", priceAt<27>, costBounds},
    {"math.lgamma", priceAt<28>, costBounds},
    {"math.tgamma", priceAt<29>, costBounds},

    {"latencies.noc_round_trip", latencyAt<&Latencies::nocRoundTrip>, latencyBounds},
    {"latencies.fault_trap", latencyAt<&Latencies::faultTrap>, latencyBounds},
    {"latencies.dma_setup", latencyAt<&Latencies::dmaSetup>, latencyBounds},
    {"latencies.barrier", latencyAt<&Latencies::barrier>, latencyBounds},
    {"latencies.group_start", latencyAt<&Latencies::groupStart>, latencyBounds},
    {"latencies.launch_ns", latencyAt<&Latencies::launch>, latencyBounds},
    {"latencies.host_link_ns", latencyAt<&Latencies::hostLink>, latencyBounds},

    {"bandwidths.link_per_cycle",
     bandwidthAt<&Bandwidths::linkPerCycle>,
     {Quantity::Size, 1, oneMebibyte}},
    {"bandwidths.ddr", bandwidthAt<&Bandwidths::ddrPerSecond>, rateBounds},
    {"bandwidths.ddr_burst", bandwidthAt<&Bandwidths::ddrBurst>, {Quantity::Size, 1, 4096}},
    {"bandwidths.host_link", bandwidthAt<&Bandwidths::hostLinkPerSecond>, rateBounds},

    {"energy.static_mw", energyAt<&EnergyCosts::staticMilliwatts>, energyBounds},
    {"energy.pe_cycle_pj", energyAt<&EnergyCosts::peCycle>, energyBounds},
    {"energy.link_byte_pj", energyAt<&EnergyCosts::linkByte>, energyBounds},
    {"energy.ddr_byte_pj", energyAt<&EnergyCosts::ddrByte>, energyBounds},
    {"energy.host_link_byte_pj", energyAt<&EnergyCosts::hostLinkByte>, energyBounds},
};

/// Keys that start with the first name are ignored while the second key is 0, or its first choice.
constexpr std::pair<std::string_view, std::string_view> switchedKeys[] = {
    {"cache.shared_", "cache.shared_size"},
    {"level2.", "cache.shared_size"},
    {"level3.", "level3.size"},
    {"level2.bank_width", "level2.banks"},
    {"level2.store_cycles", "level2.banks"},
    {"level3.bank_width", "level3.banks"},
    {"level3.store_cycles", "level3.banks"},
    {"local.bank_width", "local.banks"},
    {"local.interleave", "local.banks"},
    {"local.store_cycles", "local.banks"},
    {"cache.ways", "memory_system"},
    {"registers.size", "registers.count"},
    {"costs.loop_setup", "compiler.hardware_loops"},
};

/// These let a file describe every level in the same terms.
constexpr std::pair<std::string_view, std::string_view> synonyms[] = {
    {"level1.path", "cache.path"},
    {"level1.block_size", "page_size"},
    {"level1.blocks", "pages_per_pe"},
    {"level1.ways", "cache.ways"},
    {"level1.replacement", "page_replacement"},
    {"level1.writes", "cache.writes"},
    {"level1.prefetch", "cache.prefetch"},
    {"level2.size", "cache.shared_size"},
    {"level2.ways", "cache.shared_ways"},
    {"level2.latency", "cache.shared_latency"},
};

} // namespace

std::span<const DeviceKey> deviceKeys() { return keyTable; }

const DeviceKey* findDeviceKey(std::string_view name) {
  std::string path = replaced(lowerCase(name), "-", "_");
  for (const auto& [synonym, usual] : synonyms)
    if (path == synonym)
      path = usual;
  const DeviceKey* key = std::ranges::find(keyTable, path, &DeviceKey::path);
  return key == std::end(keyTable) ? nullptr : key;
}

std::string whyUnused(const Device& device, const DeviceKey& key) {
  for (const auto& [prefix, switchPath] : switchedKeys) {
    const DeviceKey& switchKey = *findDeviceKey(switchPath);
    if (key.path.starts_with(prefix) && &key != &switchKey && switchKey.field.get(device) == 0)
      return fmt::format("its {} is {}", switchPath, switchKey.bounds.format(0));
  }
  return {};
}

Cycles mathPrice(const Device& device, std::string_view function) {
  const DeviceKey* key = std::ranges::find_if(keyTable, [&](const DeviceKey& candidate) {
    return candidate.table() == "math" && candidate.name() == function;
  });
  return key == std::end(keyTable) ? device.costs.mathFunction : key->field.get(device);
}

} // namespace mppasim::config
