#include "runtime/core/kernel.h"

#include "runtime/api/entry.h"
#include "runtime/api/info.h"
#include "runtime/api/memory.h"
#include "runtime/api/platform.h"
#include "runtime/core/platform.h"
#include "runtime/core/sampler.h"
#include "runtime/core/svm.h"

#include <cstring>

namespace mppasim::api {
namespace {

using compiler::ImageAccess;
using compiler::Parameter;
using compiler::ParameterKind;

cl_kernel createKernel(cl_program handle, const char* name) {
  const Ref<core::Program> program = resolve(handle);
  require(name != nullptr, CL_INVALID_VALUE, "the kernel's name is NULL");
  return handOut<cl_kernel>(core::Object::make<core::Kernel>(*program, name));
}

void createKernelsInProgram(cl_program handle, cl_uint capacity, cl_kernel* handles,
                            cl_uint* count) {
  const Ref<core::Program> program = resolve(handle);
  const core::ModulePointer executable = program->executable();
  std::vector<Ref<core::Kernel>> kernels;
  for (const compiler::KernelInfo& info : executable->kernels)
    if (program->definesAlike(info))
      kernels.push_back(core::Object::make<core::Kernel>(*program, info.name));
  if (handles != nullptr) {
    require(capacity >= kernels.size(), CL_INVALID_VALUE,
            "the program has {} kernels, but there is room for {}", kernels.size(), capacity);
    std::ranges::transform(kernels, handles, handOut<cl_kernel>);
  }
  storeIfWanted(count, kernels.size());
}

cl_kernel cloneKernel(cl_kernel kernel) { return handOut<cl_kernel>(resolve(kernel)->clone()); }

const Parameter& parameterOf(const core::Kernel& kernel, cl_uint index) {
  const compiler::KernelInfo& info = kernel.info();
  require(index < info.parameters.size(), CL_INVALID_ARG_INDEX,
          "kernel '{}' has {} arguments, so none with index {}", info.name, info.parameters.size(),
          index);
  return info.parameters[index];
}

cl_mem_object_type imageTypeOf(const Parameter& parameter) {
  constexpr std::array<std::pair<std::string_view, cl_mem_object_type>, 8> types{{
      {"image1d_t", CL_MEM_OBJECT_IMAGE1D},
      {"image1d_array_t", CL_MEM_OBJECT_IMAGE1D_ARRAY},
      {"image1d_buffer_t", CL_MEM_OBJECT_IMAGE1D_BUFFER},
      {"image2d_t", CL_MEM_OBJECT_IMAGE2D},
      {"image2d_array_t", CL_MEM_OBJECT_IMAGE2D_ARRAY},
      {"image2d_depth_t", CL_MEM_OBJECT_IMAGE2D},
      {"image2d_array_depth_t", CL_MEM_OBJECT_IMAGE2D_ARRAY},
      {"image3d_t", CL_MEM_OBJECT_IMAGE3D},
  }};
  for (const auto& [name, type] : types)
    if (parameter.baseTypeName.ends_with(name))
      return type;
  return 0;
}

/// What the host passed to clSetKernelArg, read as each kind of parameter takes it.
class GivenArgument {
public:
  GivenArgument(const core::Kernel& kernel, const Parameter& parameter, size_t size,
                const void* value)
      : context_(kernel.context()), parameter_(parameter), size_(size), value_(value) {}

  [[nodiscard]] core::Kernel::Argument parse() const {
    switch (parameter_.kind) {
    case ParameterKind::Global:
    case ParameterKind::Constant: return buffer();
    case ParameterKind::Local: return local();
    case ParameterKind::Image: return image();
    case ParameterKind::Pipe: return core::WeakRef<core::Memory>(*asPipe(object<cl_mem>()));
    case ParameterKind::Sampler: return sampler();
    case ParameterKind::Queue: return queue();
    case ParameterKind::Value: break;
    }
    const std::span<const std::byte> given = bytes(parameter_.size);
    return abi::ValueArgument(given.begin(), given.end());
  }

private:
  void requireSize(size_t size) const {
    require(size_ == size, CL_INVALID_ARG_SIZE, "its type, {}, takes {} bytes, not {}",
            parameter_.typeName, size, size_);
  }

  [[nodiscard]] std::span<const std::byte> bytes(size_t size) const {
    require(value_ != nullptr, CL_INVALID_ARG_VALUE, "the value is NULL");
    requireSize(size);
    return {static_cast<const std::byte*>(value_), size};
  }

  template <ClHandle Handle>
  [[nodiscard]] Handle handle() const {
    Handle given = nullptr;
    std::memcpy(static_cast<void*>(&given), bytes(sizeof(Handle)).data(), sizeof(Handle));
    return given;
  }

  template <ClHandle Handle>
  [[nodiscard]] Ref<ObjectOf<Handle>> object() const {
    constexpr auto type = typeOf(Handle{});
    auto given = resolve(handle<Handle>());
    require(&given->context() == &context_, type.error, "the {} is of another context", type.noun);
    return given;
  }

  [[nodiscard]] core::Kernel::Argument buffer() const {
    requireSize(sizeof(cl_mem));
    if (value_ == nullptr || handle<cl_mem>() == nullptr)
      return core::Kernel::NullBuffer{};
    return core::WeakRef<core::Memory>(*asBuffer(object<cl_mem>()));
  }

  [[nodiscard]] core::Kernel::Argument local() const {
    require(value_ == nullptr, CL_INVALID_ARG_VALUE,
            "a __local argument takes a size and no value");
    require(size_ != 0, CL_INVALID_ARG_SIZE, "a __local argument can't have size 0");
    return abi::LocalArgument{size_};
  }

  [[nodiscard]] core::Kernel::Argument image() const {
    const Ref<core::Memory> given = object<cl_mem>();
    require(given->type() == imageTypeOf(parameter_), CL_INVALID_MEM_OBJECT,
            "the memory object is not an {}", parameter_.baseTypeName);
    require(parameter_.access == ImageAccess::WriteOnly ||
                (given->flags() & CL_MEM_WRITE_ONLY) == 0,
            CL_INVALID_ARG_VALUE, "the kernel reads the image, which is CL_MEM_WRITE_ONLY");
    require(parameter_.access == ImageAccess::ReadOnly || (given->flags() & CL_MEM_READ_ONLY) == 0,
            CL_INVALID_ARG_VALUE, "the kernel writes the image, which is CL_MEM_READ_ONLY");
    return core::WeakRef<core::Memory>(*given);
  }

  [[nodiscard]] core::Kernel::Argument sampler() const {
    const std::array flags{object<cl_sampler>()->modes().kernelFlags()};
    const auto given = std::as_bytes(std::span(flags));
    return abi::ValueArgument(given.begin(), given.end());
  }

  [[nodiscard]] core::Kernel::Argument queue() const {
    const Ref<core::Queue> given = core::Object::find(handle<cl_command_queue>()).as<core::Queue>();
    require(given && given->isOnDevice() && &given->context() == &context_, CL_INVALID_DEVICE_QUEUE,
            "it is not one of the context's queues on a device");
    return core::WeakRef(*given);
  }

  const core::Context& context_;
  const Parameter& parameter_;
  size_t size_;
  const void* value_;
};

void setArgument(cl_kernel handle, cl_uint index, auto parse) {
  const Ref<core::Kernel> kernel = resolve(handle);
  const Parameter& parameter = parameterOf(*kernel, index);
  try {
    kernel->setArgument(index, parse(*kernel, parameter));
  } catch (const Error& error) {
    throw Error(error.code(), "argument {} ('{}') of kernel '{}': {}", index, parameter.name,
                kernel->info().name, error.what());
  }
}

void setKernelArg(cl_kernel handle, cl_uint index, size_t size, const void* value) {
  setArgument(handle, index, [&](const core::Kernel& kernel, const Parameter& parameter) {
    return GivenArgument(kernel, parameter, size, value).parse();
  });
}

void setKernelArgSvmPointer(cl_kernel handle, cl_uint index, const void* pointer) {
  setArgument(
      handle, index,
      [&](const core::Kernel& kernel, const Parameter& parameter) -> core::Kernel::Argument {
        require(parameter.kind == ParameterKind::Global ||
                    parameter.kind == ParameterKind::Constant,
                CL_INVALID_ARG_VALUE, "its type, {}, is no pointer to global memory",
                parameter.typeName);
        if (pointer == nullptr)
          return core::Kernel::NullBuffer{};
        return core::Kernel::SvmPointer{
            kernel.context().svm().locate(pointer, 0, CL_INVALID_ARG_VALUE).place.start};
      });
}

void setKernelExecInfo(cl_kernel handle, cl_kernel_exec_info name, size_t size, const void* value) {
  const Ref<core::Kernel> kernel = resolve(handle);
  require(value != nullptr || size == 0, CL_INVALID_VALUE, "the value is NULL");
  if (name == CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM) {
    require(size == sizeof(cl_bool), CL_INVALID_VALUE, "the value is a cl_bool, not {} bytes",
            size);
    require(*static_cast<const cl_bool*>(value) == CL_FALSE, CL_INVALID_OPERATION,
            "the device shares only memory from clSVMAlloc, not all of the host's");
    return;
  }
  require(name == CL_KERNEL_EXEC_INFO_SVM_PTRS, CL_INVALID_VALUE, "{:#x} is no such setting", name);
  require(size % sizeof(void*) == 0, CL_INVALID_VALUE, "{} bytes are no list of pointers", size);
  const auto* first = static_cast<const void* const*>(value);
  std::vector<const void*> pointers(first, first + size / sizeof(void*));
  std::erase(pointers, nullptr);
  for (const void* pointer : pointers)
    (void)kernel->context().svm().locate(pointer, 0, CL_INVALID_VALUE);
  kernel->setIndirectPointers(std::move(pointers));
}

Info kernelInfo(const core::Kernel& kernel, cl_kernel_info name) {
  switch (name) {
  case CL_KERNEL_FUNCTION_NAME: return Info::text(kernel.info().name);
  case CL_KERNEL_NUM_ARGS: return Info::of<cl_uint>(kernel.info().parameters.size());
  case CL_KERNEL_REFERENCE_COUNT: return Info::of<cl_uint>(kernel.hostReferences());
  case CL_KERNEL_CONTEXT: return Info::handle<cl_context>(&kernel.context());
  case CL_KERNEL_PROGRAM: return Info::handle<cl_program>(&kernel.program());
  case CL_KERNEL_ATTRIBUTES: return Info::text(kernel.info().attributes);
  default: failUnknownQuery(name);
  }
}

cl_kernel_arg_address_qualifier addressQualifierOf(const Parameter& parameter) {
  switch (parameter.kind) {
  case ParameterKind::Global:
  case ParameterKind::Pipe:
  case ParameterKind::Image: return CL_KERNEL_ARG_ADDRESS_GLOBAL;
  case ParameterKind::Constant: return CL_KERNEL_ARG_ADDRESS_CONSTANT;
  case ParameterKind::Local: return CL_KERNEL_ARG_ADDRESS_LOCAL;
  default: return CL_KERNEL_ARG_ADDRESS_PRIVATE;
  }
}

cl_kernel_arg_access_qualifier accessQualifierOf(const Parameter& parameter) {
  switch (parameter.access) {
  case ImageAccess::ReadOnly: return CL_KERNEL_ARG_ACCESS_READ_ONLY;
  case ImageAccess::WriteOnly: return CL_KERNEL_ARG_ACCESS_WRITE_ONLY;
  case ImageAccess::ReadWrite: return CL_KERNEL_ARG_ACCESS_READ_WRITE;
  default: return CL_KERNEL_ARG_ACCESS_NONE;
  }
}

cl_kernel_arg_type_qualifier typeQualifiersOf(const Parameter& parameter) {
  return (parameter.isConst ? CL_KERNEL_ARG_TYPE_CONST : 0) |
         (parameter.isRestrict ? CL_KERNEL_ARG_TYPE_RESTRICT : 0) |
         (parameter.isVolatile ? CL_KERNEL_ARG_TYPE_VOLATILE : 0) |
         (parameter.kind == ParameterKind::Pipe ? CL_KERNEL_ARG_TYPE_PIPE : 0);
}

Info parameterInfo(const Parameter& parameter, cl_kernel_arg_info name) {
  switch (name) {
  case CL_KERNEL_ARG_ADDRESS_QUALIFIER:
    return Info::of<cl_kernel_arg_address_qualifier>(addressQualifierOf(parameter));
  case CL_KERNEL_ARG_ACCESS_QUALIFIER:
    return Info::of<cl_kernel_arg_access_qualifier>(accessQualifierOf(parameter));
  case CL_KERNEL_ARG_TYPE_QUALIFIER:
    return Info::of<cl_kernel_arg_type_qualifier>(typeQualifiersOf(parameter));
  case CL_KERNEL_ARG_TYPE_NAME: return Info::text(parameter.typeName);
  case CL_KERNEL_ARG_NAME: return Info::text(parameter.name);
  default: failUnknownQuery(name);
  }
}

/// The compiler always has it, but a program that doesn't ask for it would fail on other devices.
/// A link has no such option.
bool offersArgumentInfo(const core::Program& program) {
  return program.origin() == core::Program::Origin::Link ||
         std::ranges::any_of(program.devices(), [&](const Ref<core::Device>& device) {
           return program.buildFor(*device)->options.find("-cl-kernel-arg-info") !=
                  std::string::npos;
         });
}

void getKernelArgInfo(cl_kernel handle, cl_uint index, cl_kernel_arg_info name, size_t capacity,
                      void* value, size_t* size) {
  const Ref<core::Kernel> kernel = resolve(handle);
  const Info answer = parameterInfo(parameterOf(*kernel, index), name);
  require(offersArgumentInfo(kernel->program()), CL_KERNEL_ARG_INFO_NOT_AVAILABLE,
          "the program was built without -cl-kernel-arg-info");
  answer.deliver(capacity, value, size);
}

Info workGroupInfo(const core::Kernel& kernel, const compiler::KernelInfo& info,
                   cl_kernel_work_group_info name) {
  const config::Device& chip = kernel.context().chip();
  switch (name) {
  case CL_KERNEL_WORK_GROUP_SIZE: return Info::of<size_t>(largestGroup(chip));
  case CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE:
    return Info::of<size_t>(core::fullGroupSize(chip));
  case CL_KERNEL_COMPILE_WORK_GROUP_SIZE:
    return Info::list<size_t>(info.requiredGroupSize.value_or(model::Extent{}));
  case CL_KERNEL_LOCAL_MEM_SIZE:
    return Info::of<cl_ulong>(core::localMemoryUse(info, kernel.arguments()));
  case CL_KERNEL_PRIVATE_MEM_SIZE: return Info::of<cl_ulong>(info.stack.size + chip.stackFrame);
  default: failUnknownQuery(name);
  }
}

void getKernelWorkGroupInfo(cl_kernel handle, cl_device_id deviceHandle,
                            cl_kernel_work_group_info name, size_t capacity, void* value,
                            size_t* size) {
  const Ref<core::Kernel> kernel = resolve(handle);
  const core::Devices& devices = kernel->program().devices();
  const Ref<core::Device> device =
      deviceHandle == nullptr && devices.size() == 1 ? devices.front() : resolve(deviceHandle);
  require(contains(devices, *device), CL_INVALID_DEVICE, "the device is not one of the kernel's");
  const auto build = kernel->program().buildFor(*device);
  const compiler::KernelInfo* built = build->findKernel(kernel->info().name);
  workGroupInfo(*kernel, built != nullptr ? *built : kernel->info(), name)
      .deliver(capacity, value, size);
}

} // namespace

void addKernelEntries(cl_icd_dispatch& table) {
  table.clCreateKernel = entry<"clCreateKernel", createKernel>;
  table.clCreateKernelsInProgram = entry<"clCreateKernelsInProgram", createKernelsInProgram>;
  table.clCloneKernel = entry<"clCloneKernel", cloneKernel>;
  table.clRetainKernel = entry<"clRetainKernel", retain<cl_kernel>>;
  table.clReleaseKernel = entry<"clReleaseKernel", release<cl_kernel>>;
  table.clSetKernelArg = entry<"clSetKernelArg", setKernelArg>;
  table.clSetKernelArgSVMPointer = entry<"clSetKernelArgSVMPointer", setKernelArgSvmPointer>;
  table.clSetKernelExecInfo = entry<"clSetKernelExecInfo", setKernelExecInfo>;
  table.clGetKernelInfo = entry<"clGetKernelInfo", query<cl_kernel, kernelInfo>>;
  table.clGetKernelArgInfo = entry<"clGetKernelArgInfo", getKernelArgInfo>;
  table.clGetKernelWorkGroupInfo = entry<"clGetKernelWorkGroupInfo", getKernelWorkGroupInfo>;
}

} // namespace mppasim::api
