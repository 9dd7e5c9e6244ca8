// Finds the regions that a kernel never writes, whatever its parameters' types allow. Launches that
// share only those may run side by side.
#include "device_sim/codegen/lower/lower.h"
#include "device_sim/codegen/lower/ops.h"

#include <set>

namespace mppasim::codegen {

using namespace llvm;

void markInputs(const Function& kernel, KernelLayout& layout) {
  std::set<std::uint64_t> written;
  for (const Instruction& instruction : instructions(kernel)) {
    if (const std::optional<Op> op = opOf(instruction); op != Op::Store && op != Op::Serve)
      continue;
    const auto& access = cast<CallInst>(instruction);
    const Site& site = layout.sites[constantOperand(access, 0)];
    const bool mayBeGlobal = site.space != Space::Local && site.space != Space::Private;
    if (site.kind != SiteKind::CopyOut &&
        !(mayBeGlobal && is_contained({SiteKind::Store, SiteKind::Atomic}, site.kind)))
      continue;
    if (!isa<ConstantInt>(access.getArgOperand(1)) || constantOperand(access, 1) == unknownRegion)
      return;
    written.insert(constantOperand(access, 1));
  }
  for (auto [index, region] : enumerate(layout.regions))
    region.isOnlyRead = !written.contains(index);
}

} // namespace mppasim::codegen
