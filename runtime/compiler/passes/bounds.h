// What can be told before the run about whether an access stays inside its variable.
#pragma once

#include <llvm/Analysis/ScalarEvolution.h>

namespace mppasim::compiler {

struct Access {
  llvm::Use* address;
  std::optional<std::uint64_t> size; ///< Empty for a copy or fill whose length varies.
};

/// A copy has two, and most instructions have none.
llvm::SmallVector<Access, 2> accessesOf(llvm::Instruction& instruction);

/// The private, `__local` and program-scope variables that the pointer may be derived from.
llvm::SmallVector<llvm::Value*> variablesBehind(const llvm::Value& pointer);

/// Empty if the value isn't a variable.
std::optional<std::uint64_t> sizeOfVariable(const llvm::Value& value);

/// Whether `size` bytes at `offset` from `pointer` are known to lie outside a variable, even in
/// part.
bool isPlainlyOutside(const llvm::Value& pointer, std::uint64_t size,
                      const llvm::DataLayout& layout, llvm::APInt offset = llvm::APInt(64, 0));

/// False if it can't be proved.
bool staysInside(const Access& access, llvm::Value& variable, llvm::ScalarEvolution& evolution);

} // namespace mppasim::compiler
