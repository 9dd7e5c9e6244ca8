// Tells a struct's members from its padding.
#pragma once

#include "device_sim/config/device.h"

#include <llvm/ADT/StringMap.h>

#include <vector>

namespace llvm {
class DIType;
class MemTransferInst;
class Module;
} // namespace llvm

namespace mppasim::compiler {

class StructMembers {
public:
  struct Span {
    Bytes offset;
    Bytes size;
  };

  explicit StructMembers(const llvm::Module& module);

  /// The bytes of the copy that must have a value. It leaves out unions, and gives none if the type
  /// isn't known.
  [[nodiscard]] std::vector<Span> in(const llvm::MemTransferInst& copy) const;

private:
  llvm::StringMap<const llvm::DIType*> types_; ///< Null for a name that several have.
};

} // namespace mppasim::compiler
