// Shows what the vectoriser's analyses found, as comments in a dump of the kernel's IR.
#pragma once

#include "device_sim/codegen/lockstep/linearization.h"
#include "device_sim/codegen/lockstep/walk.h"

#include <fmt/ranges.h>
#include <llvm/IR/AssemblyAnnotationWriter.h>
#include <llvm/Support/FormattedStream.h>

namespace mppasim::codegen {

class AnalysisNotes : public llvm::AssemblyAnnotationWriter {
public:
  AnalysisNotes(const UniformityAnalysis& analysis, const Linearization& order,
                const HostBuilder& builder)
      : analysis_(analysis), order_(order), b_(builder) {}

  void emitBasicBlockStartAnnot(const llvm::BasicBlock* block,
                                llvm::formatted_raw_ostream& out) override {
    const Linearization::Position position = order_.positionOf(block);
    if (llvm::BasicBlock* own = order_.blocks()[position]; own == block)
      out << fmt::format("  ; block {}, frontier [{}]{}\n", position,
                         fmt::join(order_.frontierOf(position), " "),
                         findWalk(*own, analysis_, b_) ? ", a walk" : "");
  }

  void printInfoComment(const llvm::Value& value, llvm::formatted_raw_ostream& out) override {
    const Uniformity known = analysis_.of(&value);
    if (known.kind == Uniformity::Affine)
      out << fmt::format(" ; affine [{}]{}", fmt::join(known.steps, " "),
                         known.exact ? "" : " unless it wraps");
    else if (known.kind != Uniformity::Unknown)
      out << (known.hasSteps() ? " ; uniform" : " ; varying");
  }

private:
  const UniformityAnalysis& analysis_;
  const Linearization& order_;
  const HostBuilder& b_;
};

} // namespace mppasim::codegen
