#include "runtime/compiler/adapt_call.h"

#include "device_sim/abi/device_ir.h"

namespace mppasim::compiler {

using namespace llvm;

namespace {

bool canAdapt(const Type* from, const Type* to) {
  const auto isReference = [](const Type* type) {
    return type->isPointerTy() || type->isTargetExtTy();
  };
  return from == to || (isReference(from) && isReference(to));
}

Value* convertHandle(IRBuilderBase& builder, Value* value, Type* type) {
  std::string name;
  raw_string_ostream(name) << abi::infoOf(abi::Primitive::Handle).name << *value->getType()
                           << *type;
  return builder.CreateCall(
      builder.GetInsertBlock()->getModule()->getOrInsertFunction(name, type, value->getType()),
      value);
}

} // namespace

Value* adaptValue(IRBuilderBase& builder, Value* value, Type* type) {
  Type* from = value->getType();
  if (from == type || (from->isPointerTy() && type->isPointerTy()))
    return builder.CreateAddrSpaceCast(value, type);
  Value* bits = from->isPointerTy() ? builder.CreatePtrToInt(value, builder.getInt64Ty())
                                    : convertHandle(builder, value, builder.getInt64Ty());
  return type->isPointerTy() ? builder.CreateIntToPtr(bits, type)
                             : convertHandle(builder, bits, type);
}

void adaptCall(CallInst& call, Function& callee) {
  const FunctionType& given = *call.getFunctionType();
  const FunctionType& wanted = *callee.getFunctionType();
  if (&given == &wanted || call.getCalledOperand() != &callee ||
      given.isVarArg() != wanted.isVarArg() ||
      !canAdapt(wanted.getReturnType(), given.getReturnType()) ||
      !std::ranges::equal(given.params(), wanted.params(), canAdapt))
    return;

  IRBuilder<> builder(&call);
  SmallVector<Value*> arguments(call.args());
  for (auto [argument, type] : zip(arguments, wanted.params()))
    argument = adaptValue(builder, argument, type);
  CallInst* adapted = builder.CreateCall(&callee, arguments);
  adapted->setCallingConv(callee.getCallingConv());
  // The inliner copies a struct that is passed by value only if the call says so.
  for (const Argument& parameter : callee.args())
    if (parameter.hasByValAttr())
      adapted->addParamAttr(parameter.getArgNo(), parameter.getAttribute(Attribute::ByVal));
  if (!call.use_empty())
    call.replaceAllUsesWith(adaptValue(builder, adapted, call.getType()));
  call.eraseFromParent();
}

} // namespace mppasim::compiler
