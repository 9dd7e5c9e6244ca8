#include "runtime/core/program.h"

#include "runtime/api/entry.h"
#include "runtime/api/info.h"
#include "runtime/api/platform.h"
#include "runtime/core/source_folder.h"

namespace mppasim::api {
namespace {

using compiler::Compiler;
using compiler::ModuleKind;
using core::ModulePointer;
using Origin = core::Program::Origin;
using BuildCallback = void(CL_CALLBACK*)(cl_program, void*);

/// The line of a log's first error, or else its first line.
std::string_view gistOf(std::string_view log) {
  if (const size_t error = log.find("error: "); error != std::string_view::npos)
    log.remove_prefix(log.rfind('\n', error) + 1);
  return log.substr(0, log.find('\n'));
}

/// The listed devices, which must be among `allowed`; all of those if there is no list.
core::Devices chooseDevices(cl_uint count, const cl_device_id* handles,
                            const core::Devices& allowed, std::string_view owner) {
  core::Devices devices = resolveList(count, handles);
  for (const Ref<core::Device>& device : devices)
    require(contains(allowed, *device), CL_INVALID_DEVICE, "a device is not one of the {}'s",
            owner);
  return devices.empty() ? allowed : devices;
}

cl_program createProgramWithSource(cl_context handle, cl_uint count, const char** strings,
                                   const size_t* lengths) {
  const Ref<core::Context> context = resolve(handle);
  require(count != 0 && strings != nullptr, CL_INVALID_VALUE, "there is no source");
  std::string source;
  for (cl_uint i = 0; i < count; ++i) {
    require(strings[i] != nullptr, CL_INVALID_VALUE, "string {} of the source is NULL", i);
    const bool hasLength = lengths != nullptr && lengths[i] != 0;
    std::string_view part = hasLength ? std::string_view(strings[i], lengths[i]) : strings[i];
    // Programs often count the terminator into the length.
    while (part.ends_with('\0'))
      part.remove_suffix(1);
    source.append(part);
  }
  return handOut<cl_program>(core::Object::make<core::Program>(*context, std::move(source)));
}

compiler::SpirvModule parseSpirv(std::span<const std::byte> bytes) try {
  return compiler::SpirvModule(bytes);
} catch (const std::runtime_error& error) {
  throw Error(CL_INVALID_VALUE, "{}", error.what());
}

cl_program createProgramWithIl(cl_context handle, const void* il, size_t length) {
  const Ref<core::Context> context = resolve(handle);
  requireExtension("cl_khr_il_program");
  require(il != nullptr && length != 0, CL_INVALID_VALUE, "the module is empty or NULL");
  const std::span bytes(static_cast<const std::byte*>(il), length);
  return handOut<cl_program>(core::Object::make<core::Program>(*context, parseSpirv(bytes), bytes));
}

void setSpecializationConstant(cl_program handle, cl_uint id, size_t size, const void* value) {
  const Ref<core::Program> program = resolve(handle);
  requireExtension("cl_khr_il_program");
  require(program->origin() == Origin::Spirv, CL_INVALID_PROGRAM,
          "the program was not made from SPIR-V");
  require(value != nullptr, CL_INVALID_VALUE, "the value is NULL");
  program->specialize(id, {static_cast<const std::byte*>(value), size});
}

cl_program createProgramWithBinary(cl_context handle, cl_uint count, const cl_device_id* handles,
                                   const size_t* lengths, const unsigned char** binaries,
                                   cl_int* statuses) {
  const Ref<core::Context> context = resolve(handle);
  core::Devices devices = chooseDevices(count, handles, context->devices(), "context");
  require(count != 0, CL_INVALID_VALUE, "there are no devices");
  require(lengths != nullptr && binaries != nullptr, CL_INVALID_VALUE,
          "the list of binaries or of their lengths is NULL");
  std::vector<ModulePointer> modules(count);
  std::optional<Error> failure;
  for (cl_uint i = 0; i < count; ++i) {
    std::optional<Error> error;
    if (lengths[i] == 0 || binaries[i] == nullptr) {
      error.emplace(Error(CL_INVALID_VALUE, "binary {} is empty or NULL", i));
    } else {
      const compiler::Result loaded =
          core::loadBinary(std::as_bytes(std::span(binaries[i], lengths[i])));
      modules[i] = loaded.module;
      if (!loaded.module)
        error.emplace(Error(CL_INVALID_BINARY, "binary {}: {}", i, gistOf(loaded.log)));
    }
    if (statuses != nullptr)
      statuses[i] = error ? error->code() : CL_SUCCESS;
    if (!failure)
      failure = error;
  }
  if (failure)
    throw Error(*failure);
  return handOut<cl_program>(
      core::Object::make<core::Program>(*context, std::move(devices), modules));
}

cl_program createProgramWithBuiltInKernels(cl_context context, cl_uint count,
                                           const cl_device_id* devices, const char* /*names*/) {
  chooseDevices(count, devices, resolve(context)->devices(), "context");
  throw Error(CL_INVALID_VALUE, "the device has no built-in kernels");
}

/// What building, compiling and linking have in common.
class BuildRequest {
public:
  BuildRequest(const char* options, BuildCallback callback, void* userData)
      : options_(options == nullptr ? "" : options), callback_(callback), userData_(userData) {
    requireCallbackForData(callback != nullptr, userData);
  }

  [[nodiscard]] const std::string& options() const { return options_; }

  /// Tells the host that the work is done, and throws if it failed.
  void conclude(cl_program program, const compiler::Result& result, cl_int optionsError,
                cl_int failureError) const {
    if (callback_ != nullptr)
      callback_(program, userData_);
    if (result.status != compiler::Status::Success)
      throw Error(result.status == compiler::Status::InvalidOptions ? optionsError : failureError,
                  "{}", gistOf(result.log));
  }

private:
  std::string options_;
  BuildCallback callback_;
  void* userData_;
};

std::string sourceToBuild(const core::Program& program) {
  if (program.origin() != Origin::Source)
    return {};
  return core::sourceToBuild(program.context().platform().settings().sources, program.source());
}

void buildProgram(cl_program handle, cl_uint count, const cl_device_id* handles,
                  const char* options, BuildCallback callback, void* userData) {
  const Ref<core::Program> program = resolve(handle);
  const core::Devices devices = chooseDevices(count, handles, program->devices(), "program");
  const BuildRequest request(options, callback, userData);
  require(program->origin() != Origin::Link, CL_INVALID_OPERATION,
          "a program that clLinkProgram made can't be built");
  const std::string source = sourceToBuild(*program);
  const auto step = [&](const Compiler& compiler, const ModulePointer& binary) {
    if (program->origin() == Origin::Spirv)
      return compiler.translate(program->spirv(), request.options(), ModuleKind::Executable);
    return binary ? compiler.build(binary, request.options())
                  : compiler.build(source, request.options());
  };
  request.conclude(handle, program->build(devices, request.options(), step),
                   CL_INVALID_BUILD_OPTIONS, CL_BUILD_PROGRAM_FAILURE);
}

std::vector<compiler::Header> gatherHeaders(cl_uint count, const cl_program* programs,
                                            const char** names) {
  require((count == 0) == (names == nullptr), CL_INVALID_VALUE,
          "there are {} headers, but their names are {}NULL", count,
          names == nullptr ? "" : "not ");
  std::vector<compiler::Header> headers;
  for (const Ref<core::Program>& header : resolveList(count, programs)) {
    const char* name = names[headers.size()];
    require(name != nullptr, CL_INVALID_VALUE, "the name of header {} is NULL", headers.size());
    require(header->origin() == Origin::Source, CL_INVALID_OPERATION, "header '{}' has no source",
            name);
    headers.push_back({name, header->source()});
  }
  return headers;
}

void compileProgram(cl_program handle, cl_uint count, const cl_device_id* handles,
                    const char* options, cl_uint headerCount, const cl_program* headerPrograms,
                    const char** headerNames, BuildCallback callback, void* userData) {
  const Ref<core::Program> program = resolve(handle);
  const core::Devices devices = chooseDevices(count, handles, program->devices(), "program");
  const BuildRequest request(options, callback, userData);
  const auto headers = gatherHeaders(headerCount, headerPrograms, headerNames);
  require(program->origin() == Origin::Source || program->origin() == Origin::Spirv,
          CL_INVALID_OPERATION, "the program has no source");
  const std::string source = sourceToBuild(*program);
  const auto step = [&](const Compiler& compiler, const ModulePointer& /*binary*/) {
    if (program->origin() == Origin::Spirv)
      return compiler.translate(program->spirv(), request.options(), ModuleKind::Object);
    return compiler.compile(source, request.options(), headers);
  };
  request.conclude(handle, program->build(devices, request.options(), step),
                   CL_INVALID_COMPILER_OPTIONS, CL_COMPILE_PROGRAM_FAILURE);
}

/// The devices to link for, grouped by the modules that they link.
using LinkPlan = std::map<std::vector<ModulePointer>, core::Devices>;

LinkPlan planLink(const core::Devices& devices, const std::vector<Ref<core::Program>>& inputs) {
  LinkPlan plan;
  for (const Ref<core::Device>& device : devices) {
    std::vector<ModulePointer> modules;
    for (const Ref<core::Program>& input : inputs) {
      if (!contains(input->devices(), *device))
        continue;
      const auto build = input->buildFor(*device);
      require(build->status != CL_BUILD_IN_PROGRESS, CL_INVALID_OPERATION,
              "an input is still being compiled");
      if (build->module && build->module->kind != ModuleKind::Executable)
        modules.push_back(build->module);
    }
    require(modules.empty() || modules.size() == inputs.size(), CL_INVALID_OPERATION,
            "only {} of the {} inputs are compiled objects or libraries", modules.size(),
            inputs.size());
    if (!modules.empty())
      plan[modules].push_back(device);
  }
  require(!plan.empty(), CL_INVALID_OPERATION, "no input is a compiled object or a library");
  return plan;
}

/// Unlike other functions it gives a program even when it fails, so that the log can be read.
cl_program CL_API_CALL linkProgram(cl_context handle, cl_uint count, const cl_device_id* handles,
                                   const char* options, cl_uint inputCount,
                                   const cl_program* inputHandles, BuildCallback callback,
                                   void* userData, cl_int* status) {
  cl_program linked = nullptr;
  const auto link = [&] {
    const Ref<core::Context> context = resolve(handle);
    const core::Devices devices =
        core::withoutRepeats(chooseDevices(count, handles, context->devices(), "context"));
    const BuildRequest request(options, callback, userData);
    const auto inputs = resolveList(inputCount, inputHandles);
    require(!inputs.empty(), CL_INVALID_VALUE, "there is nothing to link");

    const auto program = core::Object::make<core::Program>(*context, devices);
    compiler::Result outcome{compiler::Status::Success};
    for (const auto& part : planLink(devices, inputs)) {
      compiler::Result result = program->build(
          part.second, request.options(), [&](const Compiler& compiler, const ModulePointer&) {
            return compiler.link(part.first, request.options());
          });
      require(result.status != compiler::Status::InvalidOptions, CL_INVALID_LINKER_OPTIONS, "{}",
              gistOf(result.log));
      if (result.status != compiler::Status::Success)
        outcome = std::move(result);
    }
    linked = handOut<cl_program>(program);
    request.conclude(linked, outcome, CL_INVALID_LINKER_OPTIONS, CL_LINK_PROGRAM_FAILURE);
  };
  storeIfWanted(status, guard("clLinkProgram", link, handle));
  return linked;
}

std::vector<std::byte> binaryOf(const core::Program& program, const core::Device& device) {
  const ModulePointer module = program.buildFor(device)->module;
  return module ? compiler::saveBinary(*module) : std::vector<std::byte>();
}

Info binarySizes(const core::Program& program) {
  std::vector<size_t> sizes;
  for (const Ref<core::Device>& device : program.devices())
    sizes.push_back(binaryOf(program, *device).size());
  return Info::list<size_t>(sizes);
}

Info kernelNames(const core::Program& program) {
  const ModulePointer executable = program.executable();
  std::vector<std::string_view> names;
  for (const compiler::KernelInfo& kernel : executable->kernels)
    names.push_back(kernel.name);
  return Info::joined(names, ';');
}

Info programInfo(const core::Program& program, cl_program_info name) {
  switch (name) {
  case CL_PROGRAM_REFERENCE_COUNT: return Info::of<cl_uint>(program.hostReferences());
  case CL_PROGRAM_CONTEXT: return Info::handle<cl_context>(&program.context());
  case CL_PROGRAM_NUM_DEVICES: return Info::of<cl_uint>(program.devices().size());
  case CL_PROGRAM_DEVICES: return Info::handles<cl_device_id>(program.devices());
  case CL_PROGRAM_SOURCE: return Info::text(program.source());
  case CL_PROGRAM_IL: return Info::list<std::byte>(program.il());
  case CL_PROGRAM_BINARY_SIZES: return binarySizes(program);
  case CL_PROGRAM_NUM_KERNELS: return Info::of<size_t>(program.executable()->kernels.size());
  case CL_PROGRAM_KERNEL_NAMES: return kernelNames(program);
  case CL_PROGRAM_SCOPE_GLOBAL_CTORS_PRESENT:
  case CL_PROGRAM_SCOPE_GLOBAL_DTORS_PRESENT: return Info::flag(false);
  default: failUnknownQuery(name);
  }
}

/// The one query whose value is an input: the host's pointers to where each binary goes.
void deliverBinaries(const core::Program& program, size_t capacity, void* value, size_t* size) {
  const core::Devices& devices = program.devices();
  const size_t needed = devices.size() * sizeof(std::byte*);
  require(value == nullptr || capacity >= needed, CL_INVALID_VALUE,
          "there are {} binaries, but room for {} pointers", devices.size(),
          capacity / sizeof(std::byte*));
  for (size_t i = 0; value != nullptr && i < devices.size(); ++i)
    if (std::byte* destination = static_cast<std::byte**>(value)[i])
      std::ranges::copy(binaryOf(program, *devices[i]), destination);
  storeIfWanted(size, needed);
}

void getProgramInfo(cl_program handle, cl_program_info name, size_t capacity, void* value,
                    size_t* size) {
  const Ref<core::Program> program = resolve(handle);
  if (name == CL_PROGRAM_BINARIES)
    deliverBinaries(*program, capacity, value, size);
  else
    programInfo(*program, name).deliver(capacity, value, size);
}

cl_program_binary_type binaryTypeOf(const ModulePointer& module) {
  if (!module)
    return CL_PROGRAM_BINARY_TYPE_NONE;
  switch (module->kind) {
  case ModuleKind::Object: return CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT;
  case ModuleKind::Library: return CL_PROGRAM_BINARY_TYPE_LIBRARY;
  case ModuleKind::Executable: return CL_PROGRAM_BINARY_TYPE_EXECUTABLE;
  }
  return CL_PROGRAM_BINARY_TYPE_NONE;
}

Info buildInfo(const core::Build& build, cl_program_build_info name) {
  switch (name) {
  case CL_PROGRAM_BUILD_STATUS: return Info::of<cl_build_status>(build.status);
  case CL_PROGRAM_BUILD_OPTIONS: return Info::text(build.options);
  case CL_PROGRAM_BUILD_LOG: return Info::text(build.log);
  case CL_PROGRAM_BINARY_TYPE: return Info::of<cl_program_binary_type>(binaryTypeOf(build.module));
  case CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE:
    return Info::of<size_t>(build.module ? build.module->variableBytes : 0);
  default: failUnknownQuery(name);
  }
}

void getProgramBuildInfo(cl_program handle, cl_device_id device, cl_program_build_info name,
                         size_t capacity, void* value, size_t* size) {
  const Ref<core::Program> program = resolve(handle);
  const core::Devices devices = chooseDevices(1, &device, program->devices(), "program");
  buildInfo(*program->buildFor(*devices.front()), name).deliver(capacity, value, size);
}

} // namespace

void addProgramEntries(cl_icd_dispatch& table) {
  table.clCreateProgramWithSource = entry<"clCreateProgramWithSource", createProgramWithSource>;
  table.clCreateProgramWithIL = entry<"clCreateProgramWithIL", createProgramWithIl>;
  table.clSetProgramSpecializationConstant =
      entry<"clSetProgramSpecializationConstant", setSpecializationConstant>;
  table.clCreateProgramWithBinary = entry<"clCreateProgramWithBinary", createProgramWithBinary>;
  table.clCreateProgramWithBuiltInKernels =
      entry<"clCreateProgramWithBuiltInKernels", createProgramWithBuiltInKernels>;
  table.clRetainProgram = entry<"clRetainProgram", retain<cl_program>>;
  table.clReleaseProgram = entry<"clReleaseProgram", release<cl_program>>;
  table.clBuildProgram = entry<"clBuildProgram", buildProgram>;
  table.clCompileProgram = entry<"clCompileProgram", compileProgram>;
  table.clLinkProgram = linkProgram;
  table.clGetProgramInfo = entry<"clGetProgramInfo", getProgramInfo>;
  table.clGetProgramBuildInfo = entry<"clGetProgramBuildInfo", getProgramBuildInfo>;
}

} // namespace mppasim::api
