// Finds the regions that a kernel only adds to, as it does to a histogram's bins.
//
// Such additions commute and nothing reads their results, so an engine may sum them apart and merge
// the sums later. A region qualifies if all its uses are 32-bit atomic additions or subtractions
// with unused results. One access or service that may reach any global region disqualifies them
// all.
#include "device_sim/codegen/lower/lower.h"
#include "device_sim/codegen/lower/ops.h"

#include <set>

namespace mppasim::codegen {

using namespace llvm;

void markSums(const Function& kernel, KernelLayout& layout) {
  std::set<std::uint64_t> addedTo;
  std::set<std::uint64_t> otherwiseUsed;
  for (const Instruction& instruction : instructions(kernel)) {
    if (const std::optional<Op> op = opOf(instruction);
        op != Op::Load && op != Op::Store && op != Op::Serve)
      continue;
    const auto& access = cast<CallInst>(instruction);
    const Site& site = layout.sites[constantOperand(access, 0)];
    if (site.space == Space::Local || site.space == Space::Private)
      continue;
    const bool namesRegion =
        is_contained({SiteKind::Load, SiteKind::Store, SiteKind::Atomic}, site.kind) &&
        isa<ConstantInt>(access.getArgOperand(1));
    if (!namesRegion || constantOperand(access, 1) == unknownRegion)
      return;
    const bool onlyAdds = site.kind == SiteKind::Atomic && access.use_empty() &&
                          site.value.size() == sizeof(std::uint32_t) &&
                          is_contained({AtomicOp::Add, AtomicOp::Subtract}, site.atomicOp);
    assert(constantOperand(access, 1) < layout.regions.size());
    (onlyAdds ? addedTo : otherwiseUsed).insert(constantOperand(access, 1));
  }
  for (const std::uint64_t region : addedTo)
    layout.regions[region].isOnlyAddedTo = !otherwiseUsed.contains(region);
}

} // namespace mppasim::codegen
