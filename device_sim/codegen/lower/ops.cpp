#include "device_sim/codegen/lower/ops.h"

namespace mppasim::codegen {

using namespace llvm;

namespace {

constexpr StringLiteral opPrefix = "mppa.op.";

/// In the order of `Op`.
constexpr std::array<StringLiteral, 11> opNames{"query", "argument",  "region_field", "load",
                                                "store", "serve",     "charge",       "barrier",
                                                "meet",  "back_edge", "yield"};

} // namespace

CallInst* createOp(IRBuilderBase& builder, Op op, Type* result, ArrayRef<Value*> operands) {
  // Ops never reach the host's code, so one variadic declaration serves for each result type.
  std::string name;
  raw_string_ostream(name) << opPrefix << opNames[static_cast<unsigned>(op)] << '.' << *result;
  Module& module = *builder.GetInsertBlock()->getModule();
  FunctionCallee callee = module.getOrInsertFunction(name, FunctionType::get(result, true));
  auto* function = cast<Function>(callee.getCallee());
  function->setDoesNotThrow();
  if (op == Op::Query || op == Op::Argument || op == Op::RegionField) {
    function->setDoesNotAccessMemory();
    function->setWillReturn();
  }
  return builder.CreateCall(callee, operands);
}

std::optional<Op> opOf(const Value& value) {
  StringRef name = calleeNameOf(value);
  if (!name.consume_front(opPrefix))
    return std::nullopt;
  return static_cast<Op>(find(opNames, name.split('.').first) - opNames.begin());
}

} // namespace mppasim::codegen
