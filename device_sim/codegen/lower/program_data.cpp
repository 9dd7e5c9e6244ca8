// Lays a program's variables end to end, and evaluates their initialisers into bytes. A pointer in
// an initialiser becomes the made-up address by which all kernels know its variable.
#include "device_sim/codegen/lower/program_data.h"

#include "device_sim/codegen/lower/lower.h"
#include "device_sim/codegen/lower/regions.h"

#include <llvm/IR/Operator.h>

namespace mppasim::codegen {

using namespace llvm;

namespace {

class InitializerWriter {
public:
  InitializerWriter(const DataLayout& dataLayout, const VariableIndex& index,
                    std::vector<std::byte>& bytes)
      : dataLayout_(dataLayout), index_(index), bytes_(bytes) {}

  void write(Constant& value, Bytes offset) {
    Type* type = value.getType();
    if (value.isNullValue() || isa<UndefValue>(value))
      return;
    assert(offset + dataLayout_.getTypeStoreSize(type) <= bytes_.size());
    if (const auto* integer = dyn_cast<ConstantInt>(&value)) {
      writeBits(integer->getValue(), offset);
    } else if (const auto* real = dyn_cast<ConstantFP>(&value)) {
      writeBits(real->getValue().bitcastToAPInt(), offset);
    } else if (const auto* sequence = dyn_cast<ConstantDataSequential>(&value)) {
      const StringRef raw = sequence->getRawDataValues();
      std::memcpy(&bytes_[offset], raw.data(), raw.size());
    } else if (isa<ConstantAggregate>(value)) {
      auto* record = dyn_cast<StructType>(type);
      for (unsigned i = 0; i < value.getNumOperands(); ++i) {
        Constant& member = *value.getAggregateElement(i);
        write(member, offset + (record ? dataLayout_.getStructLayout(record)->getElementOffset(i)
                                       : i * dataLayout_.getTypeAllocSize(member.getType())));
      }
    } else {
      writeBits(APInt(64, addressIn(value)).trunc(dataLayout_.getTypeSizeInBits(type)), offset);
    }
  }

private:
  void writeBits(const APInt& bits, Bytes offset) {
    StoreIntToMemory(bits, reinterpret_cast<std::uint8_t*>(&bytes_[offset]),
                     divideCeil(bits.getBitWidth(), 8));
  }

  std::uint64_t addressIn(Constant& value) {
    if (value.isNullValue())
      return 0;
    if (const auto* integer = dyn_cast<ConstantInt>(&value))
      return integer->getZExtValue();
    if (auto* cast = dyn_cast<ConstantExpr>(&value); cast && cast->isCast())
      return addressIn(*cast->getOperand(0));
    if (const auto known = index_.find(dyn_cast<GlobalVariable>(&value)); known != index_.end())
      return programVariableAddress(known->second);
    APInt step(64, 0);
    if (auto* element = dyn_cast<GEPOperator>(&value);
        element && element->accumulateConstantOffset(dataLayout_, step))
      return addressIn(*cast<Constant>(element->getPointerOperand())) + step.getZExtValue();
    throw CodegenError("a program-scope variable has an initializer that can't be evaluated");
  }

  const DataLayout& dataLayout_;
  const VariableIndex& index_;
  std::vector<std::byte>& bytes_;
};

} // namespace

ProgramData describeProgramData(std::string_view deviceIr) {
  LLVMContext context;
  const std::unique_ptr<Module> module = readLazily(deviceIr, context);
  const DataLayout& dataLayout = module->getDataLayout();
  const VariableIndex index = indexProgramVariables(*module);

  ProgramData data;
  Bytes end = 0;
  for (const auto& [variable, number] : index) {
    const Bytes offset = alignTo(end, dataLayout.getPreferredAlign(variable));
    const Bytes size = dataLayout.getTypeAllocSize(variable->getValueType());
    data.variables.push_back({sourceName(*variable), programVariableAddress(number), offset, size,
                              variable->isConstant()});
    end = offset + size;
  }
  data.bytes.resize(end);

  InitializerWriter writer(dataLayout, index, data.bytes);
  for (const auto& [variable, number] : index)
    if (variable->hasInitializer())
      writer.write(*variable->getInitializer(), data.variables[number].offset);
  return data;
}

} // namespace mppasim::codegen
