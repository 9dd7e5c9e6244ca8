#include "runtime/compiler/passes/blocks.h"

#include "runtime/compiler/bitcode.h"
#include "runtime/compiler/variable_names.h"

#include <llvm/IR/DIBuilder.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

namespace mppasim::compiler {
namespace {

constexpr llvm::StringLiteral childAttribute = "mppasim.child";
constexpr llvm::StringLiteral invokeTag = "_block_invoke";
/// A block's literal starts with its size, its alignment and its function.
constexpr unsigned firstCapture = 3;

bool isBlockBody(const llvm::Function& function) {
  return function.hasLocalLinkage() && function.getName().contains(invokeTag);
}

/// Clang's own kernel for a block, which takes the literal's address.
bool isClangsWrapper(const llvm::Function& function) {
  return isKernel(function) && function.getName().contains(invokeTag) &&
         !function.hasMetadata("kernel_arg_addr_space");
}

llvm::Function* bodyWrappedBy(llvm::Value* kernel) {
  auto* wrapper = llvm::dyn_cast<llvm::Function>(kernel->stripPointerCasts());
  if (wrapper != nullptr && isClangsWrapper(*wrapper))
    for (llvm::Instruction& instruction : llvm::instructions(*wrapper))
      if (auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction))
        return call->getCalledFunction();
  return nullptr;
}

/// The field of a literal that `address` names, if it names one.
std::optional<unsigned> fieldAt(const llvm::Value* address) {
  const auto* field = llvm::dyn_cast<llvm::GetElementPtrInst>(address);
  const auto* index = field != nullptr && field->getNumIndices() == 2
                          ? llvm::dyn_cast<llvm::ConstantInt>(field->getOperand(2))
                          : nullptr;
  return index != nullptr ? std::optional<unsigned>(index->getZExtValue()) : std::nullopt;
}

/// The literals of the blocks that capture something.
class Literals {
public:
  explicit Literals(llvm::Module& module) {
    for (llvm::Function& function : module) {
      for (llvm::Instruction& instruction : llvm::instructions(function)) {
        auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction);
        if (store == nullptr || !fieldAt(store->getPointerOperand()))
          continue;
        auto* body = llvm::dyn_cast<llvm::Function>(store->getValueOperand()->stripPointerCasts());
        auto* literal =
            llvm::dyn_cast<llvm::AllocaInst>(store->getPointerOperand()->stripInBoundsOffsets());
        if (body != nullptr && literal != nullptr)
          literals_[body] = literal;
      }
    }
  }

  /// Null if the block captures nothing.
  [[nodiscard]] llvm::StructType* typeOf(const llvm::Function& body) const {
    const llvm::AllocaInst* literal = literals_.lookup(&body);
    return literal != nullptr ? llvm::dyn_cast<llvm::StructType>(literal->getAllocatedType())
                              : nullptr;
  }

  /// The variable that a field is copied from, which may itself be captured.
  [[nodiscard]] std::string nameOf(const llvm::Function& body, unsigned field) const {
    const llvm::AllocaInst* literal = literals_.lookup(&body);
    if (literal == nullptr)
      return "";
    for (const llvm::User* address : literal->users()) {
      if (fieldAt(address) != field || !address->hasOneUser())
        continue;
      const llvm::Value* source = nullptr;
      if (const auto* copy = llvm::dyn_cast<llvm::MemCpyInst>(address->user_back()))
        source = copy->getRawSource();
      else if (const auto* store = llvm::dyn_cast<llvm::StoreInst>(address->user_back()))
        source = llvm::getLoadStorePointerOperand(store->getValueOperand());
      if (source == nullptr)
        break;
      if (const std::optional<unsigned> outer = fieldAt(source))
        return nameOf(*literal->getFunction(), *outer);
      return parseVariableName(source->getName()).name;
    }
    return "";
  }

private:
  llvm::DenseMap<const llvm::Function*, const llvm::AllocaInst*> literals_;
};

/// A captured pointer to global memory keeps its bounds by becoming a parameter. One to private or
/// local memory means nothing in the child, and stays a number.
llvm::Type* parameterTypeFor(llvm::Type* captured) {
  llvm::LLVMContext& context = captured->getContext();
  if (captured->isAggregateType())
    return llvm::PointerType::get(context, 0);
  if (!captured->isPointerTy() || captured->getPointerAddressSpace() == constantAddressSpace)
    return captured;
  if (llvm::is_contained({0U, localAddressSpace}, captured->getPointerAddressSpace()))
    return llvm::Type::getInt64Ty(context);
  return llvm::PointerType::get(context, globalAddressSpace);
}

/// The entries of Clang's `kernel_arg_` lists that later steps rely on.
void describeParameters(llvm::Function& child) {
  const auto list = [&](llvm::StringRef name, auto describe) {
    llvm::SmallVector<llvm::Metadata*> entries;
    for (const llvm::Argument& parameter : child.args())
      entries.push_back(llvm::MDString::get(child.getContext(), describe(parameter)));
    child.setMetadata(name, llvm::MDNode::get(child.getContext(), entries));
  };
  const auto ifOfType = [](llvm::StringRef handle, llvm::StringRef text) {
    return [=](const llvm::Argument& parameter) {
      const llvm::Type* type = parameter.getType();
      return type->isTargetExtTy() && type->getTargetExtName() == handle ? text : "";
    };
  };
  list("kernel_arg_name", [](const llvm::Argument& parameter) { return parameter.getName(); });
  list("kernel_arg_base_type", ifOfType("spirv.Image", "image"));
  list("kernel_arg_type_qual", ifOfType("spirv.Pipe", "pipe"));
}

/// As `FUNCTION.blockLINE`, which tells the user where to look.
llvm::Function& declareChild(llvm::Function& body, llvm::ArrayRef<llvm::Type*> parameters) {
  llvm::Module& module = *body.getParent();
  llvm::DISubprogram* source = body.getSubprogram();
  llvm::StringRef owner = body.getName().split(invokeTag).first;
  owner.consume_front("__");
  llvm::Function& child = *llvm::Function::Create(
      llvm::FunctionType::get(llvm::Type::getVoidTy(module.getContext()), parameters, false),
      llvm::GlobalValue::ExternalLinkage,
      owner + ".block" + llvm::Twine(source != nullptr ? source->getLine() : 0), module);
  child.setCallingConv(llvm::CallingConv::SPIR_KERNEL);
  child.addFnAttr(uniformGroupsAttribute, "false");
  child.addFnAttrs(llvm::AttrBuilder(module.getContext(), body.getAttributes().getFnAttrs()));
  child.addFnAttr(childAttribute);
  if (source != nullptr) {
    llvm::DIBuilder debug(module, false, source->getUnit());
    child.setSubprogram(
        debug.createFunction(source->getFile(), child.getName(), "", source->getFile(),
                             source->getLine(), source->getType(), source->getLine(),
                             llvm::DINode::FlagZero, llvm::DISubprogram::SPFlagDefinition));
    debug.finalizeSubprogram(child.getSubprogram());
  }
  return child;
}

/// The child puts a literal together again and calls the body. Optimisation takes it apart.
void makeChild(llvm::Function& body, const Literals& literals) {
  llvm::StructType* literalType = literals.typeOf(body);
  const llvm::ArrayRef<llvm::Type*> captures =
      literalType != nullptr ? literalType->elements().drop_front(firstCapture)
                             : llvm::ArrayRef<llvm::Type*>();
  llvm::SmallVector<llvm::Type*> parameters(llvm::map_range(captures, parameterTypeFor));
  llvm::append_range(parameters, body.getFunctionType()->params().drop_front());
  llvm::Function& child = declareChild(body, parameters);

  llvm::IRBuilder<> builder(llvm::BasicBlock::Create(child.getContext(), "entry", &child));
  llvm::Value* literal = llvm::Constant::getNullValue(builder.getPtrTy());
  if (literalType != nullptr)
    llvm::cast<llvm::AllocaInst>(literal = builder.CreateAlloca(literalType))
        ->setAlignment(llvm::Align(128));
  if (llvm::DISubprogram* scope = child.getSubprogram())
    builder.SetCurrentDebugLocation(
        llvm::DILocation::get(child.getContext(), scope->getLine(), 0, scope));
  for (const auto [index, type] : llvm::enumerate(captures)) {
    llvm::Argument* parameter = child.getArg(index);
    parameter->setName(literals.nameOf(body, firstCapture + index));
    llvm::Value* field = builder.CreateStructGEP(literalType, literal, firstCapture + index);
    if (type->isAggregateType()) {
      parameter->addAttr(llvm::Attribute::getWithByValType(child.getContext(), type));
      builder.CreateMemCpy(field, llvm::Align(1), parameter, llvm::Align(1),
                           child.getDataLayout().getTypeAllocSize(type));
    } else if (parameter->getType()->isPointerTy()) {
      builder.CreateStore(builder.CreateAddrSpaceCast(parameter, type), field);
    } else {
      builder.CreateStore(builder.CreateBitOrPointerCast(parameter, type), field);
    }
  }

  llvm::SmallVector<llvm::Value*> arguments{
      builder.CreateAddrSpaceCast(literal, body.getArg(0)->getType())};
  for (auto [own, original] :
       llvm::zip(llvm::drop_begin(child.args(), captures.size()), llvm::drop_begin(body.args()))) {
    own.setName(original.getName());
    arguments.push_back(&own);
  }
  builder.CreateCall(&body, arguments);
  builder.CreateRetVoid();
  describeParameters(child);
}

/// Turns Clang's calls into those of `kernels/builtins/enqueue.cl`.
class BlockLowering {
public:
  explicit BlockLowering(llvm::Module& module) : module_(module), literals_(module) {}

  void lowerEnqueues(llvm::StringRef callee, bool hasEvents, bool hasLocals) {
    const unsigned block = hasEvents ? 6 : 3;
    replaceCalls(callee, block, "__enqueue_block", [&](llvm::CallInst& call, llvm::Function& body) {
      llvm::IRBuilder<> builder(&call);
      const auto operandOr = [&](bool isThere, unsigned index, llvm::Type* type) {
        return isThere
                   ? builder.CreatePointerBitCastOrAddrSpaceCast(call.getArgOperand(index), type)
                   : llvm::Constant::getNullValue(type);
      };
      llvm::Type* pointer = body.getArg(0)->getType();
      llvm::StructType* literal = literals_.typeOf(body);
      return llvm::SmallVector<llvm::Value*>{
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
  void lowerQueries(llvm::StringRef callee, llvm::StringRef replacement) {
    replaceCalls(callee, 0, replacement, [](llvm::CallInst&, llvm::Function&) {
      return llvm::SmallVector<llvm::Value*>();
    });
  }

private:
  /// A call that the user wrote with one of these names is left for the check of references.
  void
  replaceCalls(llvm::StringRef callee, unsigned blockOperand, llvm::StringRef replacement,
               llvm::function_ref<llvm::SmallVector<llvm::Value*>(llvm::CallInst&, llvm::Function&)>
                   operandsFor) {
    if (module_.getFunction(callee) == nullptr)
      return;
    std::vector<llvm::CallInst*> calls; // In the program's order, which numbers the children.
    for (llvm::Function& function : module_)
      for (llvm::Instruction& instruction : llvm::instructions(function))
        if (auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction))
          if (call->getCalledOperand()->getName() == callee && blockOperand < call->arg_size())
            calls.push_back(call);
    for (llvm::CallInst* call : calls) {
      llvm::Function* body = bodyWrappedBy(call->getArgOperand(blockOperand));
      if (body == nullptr)
        continue;
      const llvm::SmallVector<llvm::Value*> operands = operandsFor(*call, *body);
      const auto types =
          llvm::to_vector(llvm::map_range(operands, [](llvm::Value* v) { return v->getType(); }));
      call->replaceAllUsesWith(llvm::IRBuilder<>(call).CreateCall(
          module_.getOrInsertFunction(replacement,
                                      llvm::FunctionType::get(call->getType(), types, false)),
          operands));
      call->eraseFromParent();
    }
  }

  unsigned childFor(llvm::Function& body) {
    const auto [entry, isNew] = children_.try_emplace(&body, children_.size());
    if (isNew)
      makeChild(body, literals_);
    return entry->second;
  }

  llvm::Module& module_;
  Literals literals_;
  llvm::DenseMap<llvm::Function*, unsigned> children_;
};

} // namespace

void repairHandleComparisons(llvm::Module& module) {
  std::vector<llvm::ICmpInst*> comparisons;
  for (llvm::Function& function : module) {
    if (isClangsWrapper(function)) // Or two objects' static functions of one name couldn't link.
      function.setLinkage(llvm::GlobalValue::InternalLinkage);
    for (llvm::Instruction& instruction : llvm::instructions(function))
      if (llvm::isa<llvm::ICmpInst>(instruction) &&
          instruction.getOperand(0)->getType()->isTargetExtTy())
        comparisons.push_back(llvm::cast<llvm::ICmpInst>(&instruction));
  }
  for (llvm::ICmpInst* comparison : comparisons) {
    llvm::IRBuilder<> builder(comparison);
    for (llvm::Use& handle : comparison->operands()) {
      llvm::Type* type = handle->getType();
      const char* bitsOf =
          type->getTargetExtName() == "spirv.Queue" ? "__queue_bits" : "__event_bits";
      if (llvm::isa<llvm::Constant>(handle))
        handle = builder.getInt64(0);
      else
        handle = builder.CreateCall(module.getOrInsertFunction(bitsOf, builder.getInt64Ty(), type),
                                    {handle});
    }
  }
}

void lowerBlocks(llvm::Module& module) {
  if (llvm::none_of(module, isBlockBody))
    return;
  BlockLowering lowering(module);
  lowering.lowerEnqueues("__enqueue_kernel_basic", false, false);
  lowering.lowerEnqueues("__enqueue_kernel_varargs", false, true);
  lowering.lowerEnqueues("__enqueue_kernel_basic_events", true, false);
  lowering.lowerEnqueues("__enqueue_kernel_events_varargs", true, true);
  lowering.lowerQueries("__get_kernel_work_group_size_impl", "__largest_group");
  lowering.lowerQueries("__get_kernel_preferred_work_group_size_multiple_impl", "__full_group");

  for (llvm::Function& function : llvm::make_early_inc_range(module)) {
    function.removeDeadConstantUsers();
    if (isClangsWrapper(function) && function.use_empty()) {
      function.eraseFromParent();
    } else if (isBlockBody(function)) {
      // Clang calls a block directly, so nothing reads the address in its literal.
      for (llvm::User* user : llvm::make_early_inc_range(function.users()))
        if (llvm::isa<llvm::ConstantExpr>(user))
          user->replaceAllUsesWith(llvm::Constant::getNullValue(user->getType()));
      function.removeDeadConstantUsers();
    }
  }
}

bool isChildKernel(const llvm::Function& function) {
  return function.hasFnAttribute(childAttribute);
}

} // namespace mppasim::compiler
