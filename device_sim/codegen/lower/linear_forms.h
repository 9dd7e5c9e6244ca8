// Integers and addresses as sums of multiples of other values, which is how a compiler sees that
// two accesses differ by a constant, or that an address advances by the same step in every
// iteration.
#pragma once

#include <llvm/Analysis/LoopInfo.h>

#include <cstdint>
#include <map>
#include <optional>

namespace mppasim::codegen {

struct LinearForm {
  /// They wrap round, so they are unsigned.
  using Terms = std::map<const llvm::Value*, std::uint64_t>;

  Terms terms;
  std::uint64_t constant = 0;
};

/// Signed arithmetic is taken not to overflow, as OpenCL C allows. Scalar evolution would need
/// flags for that which the optimiser has dropped.
class LinearForms {
public:
  LinearForms(llvm::Function& kernel, const llvm::LoopInfo& loops);

  [[nodiscard]] LinearForm of(const llvm::Value& value) const;
  /// Whether each iteration of the innermost loop around it adds the same to it.
  [[nodiscard]] bool advancesEvenly(const llvm::Value& value) const {
    return advancing_.contains(&value);
  }
  /// What an iteration of `loop` adds to it, if that is a constant.
  [[nodiscard]] std::optional<std::int64_t> strideOf(const llvm::Value& value,
                                                     const llvm::Loop& loop) const;

private:
  [[nodiscard]] std::optional<LinearForm> decompose(const llvm::Instruction& instruction) const;
  [[nodiscard]] std::optional<LinearForm> stepOf(const llvm::Value& value,
                                                 const llvm::Loop& loop) const;
  [[nodiscard]] bool advances(const llvm::Instruction& instruction, const llvm::Loop& loop) const;

  llvm::DenseMap<const llvm::Value*, LinearForm> forms_;
  llvm::DenseSet<const llvm::Value*> advancing_;
};

} // namespace mppasim::codegen
