// The operations of lowered IR. A lowered kernel has no parameters in use, no variables and no
// memory instructions: besides arithmetic and branches it only has calls of these, and of
// SLEEF's functions. A call reads `@mppa.op.load.i32(i32 SITE, i32 REGION, i64 OFFSET)`.
#pragma once

#include "device_sim/abi/device_ir.h"
#include "device_sim/codegen/codegen.h"

#include <llvm/IR/IRBuilder.h>

#include <cstdint>
#include <optional>

namespace mppasim::codegen {

enum class Op : std::uint8_t {
  Query,       ///< i64 (Query, dimension)
  Argument,    ///< T (offset)
  RegionField, ///< i64 (region, offset in Region)
  Load,        ///< T (site, region, offset)
  Store,       ///< void (site, region, offset, T)
  Serve,       ///< i64 (site, i64...)
  Charge,      ///< void (cycles)
  Barrier,     ///< void (site, fences)
  Meet,        ///< i64 (site, flags, i1 vote)
  BackEdge,    ///< void (site)
  Yield        ///< void (site, i1 isDue), where `isDue` is the same in all lanes
};

enum class Query : std::uint8_t {
#define QUERY(id, name) id,
#include "device_sim/abi/primitives.def"
};

llvm::CallInst* createOp(llvm::IRBuilderBase& builder, Op op, llvm::Type* result,
                         llvm::ArrayRef<llvm::Value*> operands);

std::optional<Op> opOf(const llvm::Value& value);

inline std::uint64_t constantOperand(const llvm::CallInst& call, unsigned index) {
  return llvm::cast<llvm::ConstantInt>(call.getArgOperand(index))->getZExtValue();
}

inline bool isGroupId(const llvm::Value& value, unsigned dimension) {
  const auto* op = llvm::dyn_cast<llvm::CallInst>(&value);
  return opOf(value) == Op::Query &&
         static_cast<Query>(constantOperand(*op, 0)) == Query::GroupId &&
         constantOperand(*op, 1) == dimension;
}

} // namespace mppasim::codegen
