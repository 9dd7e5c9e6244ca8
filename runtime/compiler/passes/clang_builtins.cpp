// Expresses Clang's own `__builtin_` functions in what the device has.
//
// Clang makes an intrinsic or a call of the C library of each. Those that compute a transcendental
// function become OpenCL C's function of the same name, and so have its accuracy and cost and give
// the same bits on every host. Hints are dropped, and a few others take an instruction or two. What
// is left must pass legality.cpp. frontend/has_builtin.h lists all that work.
#include "runtime/compiler/passes/passes.h"

#include <fmt/format.h>
#include <llvm/IR/IRBuilder.h>

namespace mppasim::compiler {

using namespace llvm;

namespace {

/// Functions of C and of OpenCL C whose one or two parameters have the type of their result.
constexpr auto mathFunctions = std::to_array<StringLiteral>(
    {"acos",   "acosh",     "asin",      "asinh", "atan", "atan2", "atanh", "cbrt",
     "cos",    "cosh",      "erf",       "erfc",  "exp",  "exp10", "exp2",  "expm1",
     "fdim",   "hypot",     "log",       "log10", "log2", "log1p", "logb",  "pow",
     "lgamma", "nextafter", "remainder", "sin",   "sinh", "tan",   "tanh",  "tgamma"});

/// The mangled name of OpenCL C's counterpart, or nothing.
std::string mathFunctionFor(const Function& callee) {
  Type* type = callee.getReturnType();
  const bool isFloat = type->getScalarType()->isFloatTy();
  StringRef name = callee.getName();
  if (name.consume_front("llvm."))
    name = name.split('.').first;
  else if (isFloat && !name.consume_back("f"))
    return "";
  if (!(isFloat || type->getScalarType()->isDoubleTy()) || !is_contained(mathFunctions, name) ||
      callee.arg_empty() ||
      count(callee.getFunctionType()->params(), type) != ssize_t(callee.arg_size()))
    return "";
  const auto* vector = dyn_cast<FixedVectorType>(type);
  const char* element = isFloat ? "f" : "d";
  std::string mangled = fmt::format("_Z{}{}", name.size(), name.str());
  mangled +=
      vector != nullptr ? fmt::format("Dv{}_{}", vector->getNumElements(), element) : element;
  for (std::size_t i = 1; i < callee.arg_size(); ++i)
    mangled += vector != nullptr ? "S_" : element;
  return mangled;
}

/// Gives what replaces the call, or null to keep it.
Value* expand(CallInst& call) {
  IRBuilder<> builder(&call);
  switch (const Intrinsic::ID id = call.getIntrinsicID()) {
  case Intrinsic::prefetch:
  case Intrinsic::annotation:
  case Intrinsic::ptr_annotation:
  case Intrinsic::arithmetic_fence:
  case Intrinsic::canonicalize: return call.getArgOperand(0);
  case Intrinsic::lround:
  case Intrinsic::llround:
  case Intrinsic::lrint:
  case Intrinsic::llrint: {
    const bool toEven = id == Intrinsic::lrint || id == Intrinsic::llrint;
    return builder.CreateFPToSI(
        builder.CreateUnaryIntrinsic(toEven ? Intrinsic::rint : Intrinsic::round,
                                     call.getArgOperand(0)),
        call.getType());
  }
  case Intrinsic::ptrmask: { // As an offset, so that the pointer keeps its bounds.
    Value* mask = call.getArgOperand(1);
    Value* address = builder.CreatePtrToInt(call.getArgOperand(0), mask->getType());
    return builder.CreatePtrAdd(call.getArgOperand(0),
                                builder.CreateSub(builder.CreateAnd(address, mask), address));
  }
  case Intrinsic::ctlz:
  case Intrinsic::cttz: // Or a count in 0 would be poison.
    call.setArgOperand(1, builder.getFalse());
    return nullptr;
  default: return nullptr;
  }
}

} // namespace

void lowerClangBuiltins(llvm::Module& module) {
  // Clang's header doesn't give it C's linkage in C++ for OpenCL.
  if (Function* mangled = module.getFunction("_Z6printfPU3AS2Kcz"); mangled && mangled->empty())
    mangled->replaceAllUsesWith(
        module.getOrInsertFunction("printf", mangled->getFunctionType()).getCallee());
  for (Function* callee : to_vector(make_pointer_range(module))) {
    if (!callee->isDeclaration())
      continue;
    const std::string name = mathFunctionFor(*callee);
    // The program's own overload may be the one that calls the built-in.
    if (Function* own = module.getFunction(name); own != nullptr && !own->isDeclaration())
      own->setName(name + ".own");
    for (User* user : make_early_inc_range(callee->users())) {
      auto* call = dyn_cast<CallInst>(user);
      if (call == nullptr || call->getCalledFunction() != callee)
        continue;
      if (!name.empty()) {
        call->setCalledFunction(module.getOrInsertFunction(name, callee->getFunctionType()));
      } else if (Value* replacement = expand(*call)) {
        if (!call->use_empty())
          call->replaceAllUsesWith(replacement);
        call->eraseFromParent();
      }
    }
  }
}

} // namespace mppasim::compiler
