// Makes a *child kernel* of each block that `enqueue_kernel` is given.
//
// Clang makes a block into a function, its *body*, and a struct, its *literal*, which holds the
// body's address and what the block captures. The child's parameters are the captures and then the
// block's own, so that the runtime can launch it like any kernel, and a captured buffer keeps its
// bounds. Clang's calls become those of kernels/builtins/enqueue.cl, which name a child by its
// index. No function's address is left.
#include "runtime/compiler/passes/passes.h"

#include "runtime/compiler/variable_names.h"

#include <llvm/IR/DIBuilder.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/Local.h>

namespace mppasim::compiler {

using namespace llvm;

namespace {

constexpr StringLiteral childAttribute = "mppasim.child";
constexpr StringLiteral invokeTag = "_block_invoke";
/// A block's literal starts with its size, its alignment and its function.
constexpr unsigned firstCapture = 3;

bool isBlockBody(const Function& function) {
  return function.hasLocalLinkage() && function.getName().contains(invokeTag);
}

/// Clang's own kernel for a block. It takes the literal's address, which is a generic pointer.
bool isClangsWrapper(const Function& function) {
  return isKernel(function) && function.getName().contains(invokeTag) && !function.arg_empty() &&
         function.getArg(0)->getType() ==
             PointerType::get(function.getContext(), abi::GenericSpace);
}

/// In optimised SPIR-V the body may have been inlined, and then the wrapper stands for it.
Function* bodyWrappedBy(Value* kernel) {
  auto* wrapper = dyn_cast<Function>(kernel->stripPointerCasts());
  if (wrapper == nullptr || !isClangsWrapper(*wrapper))
    return nullptr;
  for (Instruction& instruction : instructions(*wrapper))
    if (auto* call = dyn_cast<CallInst>(&instruction))
      if (Function* body = call->getCalledFunction();
          body != nullptr && isBlockBody(*body) &&
          body->getFunctionType() == wrapper->getFunctionType())
        return body;
  return wrapper;
}

/// The field of a literal that `address` names, if it names one.
std::optional<unsigned> fieldAt(const Value* address) {
  const auto* field = dyn_cast<GetElementPtrInst>(address);
  const auto* index = field != nullptr && field->getNumIndices() == 2
                          ? dyn_cast<ConstantInt>(field->getOperand(2))
                          : nullptr;
  return index != nullptr ? std::optional<unsigned>(index->getZExtValue()) : std::nullopt;
}

/// The literals of the blocks that capture something.
class Literals {
public:
  explicit Literals(llvm::Module& module) {
    for (Function& function : module) {
      for (Instruction& instruction : instructions(function)) {
        if (auto* store = dyn_cast<StoreInst>(&instruction);
            store != nullptr && fieldAt(store->getPointerOperand()))
          add(dyn_cast<Function>(store->getValueOperand()->stripPointerCasts()),
              store->getPointerOperand());
        // SPIR-V has no function's address in a literal, which follows its wrapper in a call.
        if (auto* call = dyn_cast<CallInst>(&instruction))
          for (unsigned i = 1; i < call->arg_size(); ++i)
            add(bodyWrappedBy(call->getArgOperand(i - 1)), call->getArgOperand(i));
      }
    }
  }

  /// Null if the block captures nothing.
  [[nodiscard]] StructType* typeOf(const Function& body) const {
    const AllocaInst* literal = literals_.lookup(&body);
    return literal != nullptr ? dyn_cast<StructType>(literal->getAllocatedType()) : nullptr;
  }

  /// The variable that a field is copied from, which may itself be captured.
  [[nodiscard]] std::string nameOf(const Function& body, unsigned field) const {
    const AllocaInst* literal = literals_.lookup(&body);
    if (literal == nullptr)
      return "";
    for (const User* address : literal->users()) {
      if (fieldAt(address) != field || !address->hasOneUser())
        continue;
      const Value* source = nullptr;
      if (const auto* copy = dyn_cast<MemCpyInst>(address->user_back()))
        source = copy->getRawSource();
      else if (const auto* store = dyn_cast<StoreInst>(address->user_back()))
        source = getLoadStorePointerOperand(store->getValueOperand());
      if (source == nullptr)
        break;
      if (const std::optional<unsigned> outer = fieldAt(source))
        return nameOf(*literal->getFunction(), *outer);
      return parseVariableName(source->getName()).name;
    }
    return "";
  }

private:
  void add(const Function* body, const Value* address) {
    if (const auto* literal = dyn_cast<AllocaInst>(address->stripInBoundsOffsets());
        body != nullptr && literal != nullptr)
      literals_[body] = literal;
  }

  DenseMap<const Function*, const AllocaInst*> literals_;
};

/// A captured pointer to global memory keeps its bounds by becoming a parameter. One to private or
/// local memory means nothing in the child, and stays a number.
Type* parameterTypeFor(Type* captured) {
  LLVMContext& context = captured->getContext();
  if (captured->isAggregateType())
    return PointerType::get(context, 0);
  if (!captured->isPointerTy() || captured->getPointerAddressSpace() == abi::ConstantSpace)
    return captured;
  if (is_contained({abi::PrivateSpace, abi::LocalSpace}, captured->getPointerAddressSpace()))
    return Type::getInt64Ty(context);
  return PointerType::get(context, abi::GlobalSpace);
}

/// The entries of Clang's `kernel_arg_` lists that later steps rely on.
void describeParameters(Function& child) {
  const auto list = [&](StringRef name, auto describe) {
    SmallVector<Metadata*> entries;
    for (const Argument& parameter : child.args())
      entries.push_back(MDString::get(child.getContext(), describe(parameter)));
    child.setMetadata(name, MDNode::get(child.getContext(), entries));
  };
  const auto ifOfType = [](StringRef handle, StringRef text) {
    return [=](const Argument& parameter) {
      const Type* type = parameter.getType();
      return type->isTargetExtTy() && type->getTargetExtName() == handle ? text : "";
    };
  };
  list("kernel_arg_name", [](const Argument& parameter) { return parameter.getName(); });
  list("kernel_arg_base_type", ifOfType("spirv.Image", "image"));
  list("kernel_arg_type_qual", ifOfType("spirv.Pipe", "pipe"));
}

/// As `FUNCTION.blockLINE`, which tells the user where to look.
Function& declareChild(Function& body, ArrayRef<Type*> parameters) {
  llvm::Module& module = *body.getParent();
  DISubprogram* source = body.getSubprogram();
  StringRef owner = body.getName().split(invokeTag).first;
  owner.consume_front("__");
  Function& child = *Function::Create(
      FunctionType::get(Type::getVoidTy(module.getContext()), parameters, false),
      GlobalValue::ExternalLinkage,
      owner + ".block" + Twine(source != nullptr ? source->getLine() : 0), module);
  child.setCallingConv(CallingConv::SPIR_KERNEL);
  child.addFnAttr(uniformGroupsAttribute, "false");
  child.addFnAttrs(AttrBuilder(module.getContext(), body.getAttributes().getFnAttrs()));
  child.addFnAttr(childAttribute);
  if (source != nullptr) {
    DIBuilder debug(module, false, source->getUnit());
    child.setSubprogram(debug.createFunction(
        source->getFile(), child.getName(), "", source->getFile(), source->getLine(),
        source->getType(), source->getLine(), DINode::FlagZero, DISubprogram::SPFlagDefinition));
    debug.finalizeSubprogram(child.getSubprogram());
  }
  return child;
}

/// The child puts a literal together again and calls the body. Optimisation takes it apart.
void makeChild(Function& body, const Literals& literals) {
  assert(!body.arg_empty() && "the first parameter is the literal");
  StructType* literalType = literals.typeOf(body);
  const ArrayRef<Type*> captures =
      literalType != nullptr ? literalType->elements().drop_front(firstCapture) : ArrayRef<Type*>();
  SmallVector<Type*> parameters(map_range(captures, parameterTypeFor));
  append_range(parameters, body.getFunctionType()->params().drop_front());
  Function& child = declareChild(body, parameters);

  IRBuilder<> builder(BasicBlock::Create(child.getContext(), "entry", &child));
  Value* literal = Constant::getNullValue(builder.getPtrTy());
  if (literalType != nullptr)
    cast<AllocaInst>(literal = builder.CreateAlloca(literalType))->setAlignment(Align(128));
  if (DISubprogram* scope = child.getSubprogram())
    builder.SetCurrentDebugLocation(
        DILocation::get(child.getContext(), scope->getLine(), 0, scope));
  for (const auto [index, type] : enumerate(captures)) {
    Argument* parameter = child.getArg(index);
    parameter->setName(literals.nameOf(body, firstCapture + index));
    Value* field = builder.CreateStructGEP(literalType, literal, firstCapture + index);
    if (type->isAggregateType()) {
      parameter->addAttr(Attribute::getWithByValType(child.getContext(), type));
      builder.CreateMemCpy(field, Align(1), parameter, Align(1),
                           child.getDataLayout().getTypeAllocSize(type));
    } else if (parameter->getType()->isPointerTy()) {
      builder.CreateStore(builder.CreateAddrSpaceCast(parameter, type), field);
    } else {
      builder.CreateStore(builder.CreateBitOrPointerCast(parameter, type), field);
    }
  }

  SmallVector<Value*> arguments{builder.CreateAddrSpaceCast(literal, body.getArg(0)->getType())};
  for (auto [own, original] :
       zip(drop_begin(child.args(), captures.size()), drop_begin(body.args()))) {
    own.setName(original.getName());
    arguments.push_back(&own);
  }
  builder.CreateCall(&body, arguments);
  builder.CreateRetVoid();
  describeParameters(child);
}

class BlockLowering {
public:
  explicit BlockLowering(llvm::Module& module) : module_(module), literals_(module) {}

  void lowerEnqueues(StringRef callee, bool hasEvents, bool hasLocals) {
    const unsigned block = hasEvents ? 6 : 3;
    replaceCalls(callee, block, "__enqueue_block", [&](CallInst& call, Function& body) {
      IRBuilder<> builder(&call);
      const auto operandOr = [&](bool isThere, unsigned index, Type* type) {
        return isThere
                   ? builder.CreatePointerBitCastOrAddrSpaceCast(call.getArgOperand(index), type)
                   : Constant::getNullValue(type);
      };
      Type* pointer = body.getArg(0)->getType();
      StructType* literal = literals_.typeOf(body);
      return SmallVector<Value*>{
          call.getArgOperand(0),
          call.getArgOperand(1),
          operandOr(true, 2, pointer),
          hasEvents ? call.getArgOperand(3) : builder.getInt32(0),
          operandOr(hasEvents, 4, pointer),
          operandOr(hasEvents, 5, pointer),
          builder.getInt32(childFor(body)),
          operandOr(true, block + 1, pointer),
          builder.getInt32(literal != nullptr ? module_.getDataLayout().getTypeAllocSize(literal)
                                              : 0),
          hasLocals ? call.getArgOperand(block + 2) : builder.getInt32(0),
          operandOr(hasLocals, block + 3, pointer)};
    });
  }

  /// The answer is the device's, whatever the block.
  void lowerQueries(StringRef callee, StringRef replacement) {
    replaceCalls(callee, 0, replacement,
                 [](CallInst&, Function&) { return SmallVector<Value*>(); });
  }

  /// These depend on the range alone.
  void lowerSubGroupQueries(StringRef callee, StringRef replacement) {
    replaceCalls(callee, 1, replacement, [](CallInst& call, Function&) {
      return SmallVector<Value*>{call.getArgOperand(0)};
    });
  }

private:
  /// A call that the user wrote with one of these names is left for the check of references.
  void replaceCalls(StringRef callee, unsigned blockOperand, StringRef replacement,
                    function_ref<SmallVector<Value*>(CallInst&, Function&)> operandsFor) {
    if (module_.getFunction(callee) == nullptr)
      return;
    std::vector<CallInst*> calls; // In the program's order, which numbers the children.
    for (Function& function : module_)
      for (Instruction& instruction : instructions(function))
        if (auto* call = dyn_cast<CallInst>(&instruction);
            abi::calleeNameOf(instruction) == callee && blockOperand < call->arg_size())
          calls.push_back(call);
    for (CallInst* call : calls) {
      Function* body = bodyWrappedBy(call->getArgOperand(blockOperand));
      if (body == nullptr)
        continue;
      const SmallVector<Value*> operands = operandsFor(*call, *body);
      const auto types = to_vector(map_range(operands, [](Value* v) { return v->getType(); }));
      call->replaceAllUsesWith(IRBuilder<>(call).CreateCall(
          module_.getOrInsertFunction(replacement,
                                      FunctionType::get(call->getType(), types, false)),
          operands));
      call->eraseFromParent();
    }
  }

  unsigned childFor(Function& body) {
    const auto [entry, isNew] = children_.try_emplace(&body, children_.size());
    if (isNew)
      makeChild(body, literals_);
    return entry->second;
  }

  llvm::Module& module_;
  Literals literals_;
  DenseMap<Function*, unsigned> children_;
};

} // namespace

void repairHandleComparisons(llvm::Module& module) {
  std::vector<ICmpInst*> comparisons;
  for (Function& function : module) {
    if (isClangsWrapper(function)) // Or two objects' static functions of one name couldn't link.
      function.setLinkage(GlobalValue::InternalLinkage);
    for (Instruction& instruction : instructions(function))
      if (isa<ICmpInst>(instruction) && instruction.getOperand(0)->getType()->isTargetExtTy())
        comparisons.push_back(cast<ICmpInst>(&instruction));
  }
  for (ICmpInst* comparison : comparisons) {
    IRBuilder<> builder(comparison);
    for (Use& handle : comparison->operands()) {
      Type* type = handle->getType();
      const char* bitsOf =
          type->getTargetExtName() == "spirv.Queue" ? "__queue_bits" : "__event_bits";
      if (isa<Constant>(handle))
        handle = builder.getInt64(0);
      else
        handle = builder.CreateCall(module.getOrInsertFunction(bitsOf, builder.getInt64Ty(), type),
                                    {handle});
    }
  }
}

void lowerBlocks(llvm::Module& module) {
  if (none_of(module, isBlockBody) && none_of(module, isClangsWrapper))
    return;
  BlockLowering lowering(module);
  lowering.lowerEnqueues("__enqueue_kernel_basic", false, false);
  lowering.lowerEnqueues("__enqueue_kernel_varargs", false, true);
  lowering.lowerEnqueues("__enqueue_kernel_basic_events", true, false);
  lowering.lowerEnqueues("__enqueue_kernel_events_varargs", true, true);
  lowering.lowerQueries("__get_kernel_work_group_size_impl", "__largest_group");
  lowering.lowerQueries("__get_kernel_preferred_work_group_size_multiple_impl", "__full_group");
  lowering.lowerSubGroupQueries("__get_kernel_max_sub_group_size_for_ndrange_impl",
                                "__largest_sub_group");
  lowering.lowerSubGroupQueries("__get_kernel_sub_group_count_for_ndrange_impl",
                                "__sub_group_count");

  for (Function& function : make_early_inc_range(module)) {
    if (isClangsWrapper(function)) {
      for (User* user : make_early_inc_range(function.users()))
        if (auto* cast = dyn_cast<CastInst>(user))
          RecursivelyDeleteTriviallyDeadInstructions(cast);
      function.removeDeadConstantUsers();
      function.setCallingConv(CallingConv::SPIR_FUNC);
      function.setLinkage(GlobalValue::InternalLinkage);
    } else if (isBlockBody(function)) {
      function.removeDeadConstantUsers();
      // Clang calls a block directly, so nothing reads the address in its literal.
      for (User* user : make_early_inc_range(function.users()))
        if (isa<ConstantExpr>(user))
          user->replaceAllUsesWith(Constant::getNullValue(user->getType()));
      function.removeDeadConstantUsers();
    }
  }
}

bool isChildKernel(const Function& function) { return function.hasFnAttribute(childAttribute); }

} // namespace mppasim::compiler
