#include "runtime/core/checks.h"

#include "runtime/core/error.h"
#include "runtime/core/kernel.h"
#include "runtime/core/platform.h"
#include "runtime/core/sampler.h"
#include "runtime/core/simulator.h"

#include <fmt/format.h>

#include <algorithm>

namespace mppasim::core {
namespace {

using check::AccessKind;
using results::FindingKind;

std::atomic<bool> hasChecker = false;

std::string_view functionOf(cl_command_type type) {
  switch (type) {
  case CL_COMMAND_READ_BUFFER: return "clEnqueueReadBuffer";
  case CL_COMMAND_WRITE_BUFFER: return "clEnqueueWriteBuffer";
  case CL_COMMAND_COPY_BUFFER: return "clEnqueueCopyBuffer";
  case CL_COMMAND_FILL_BUFFER: return "clEnqueueFillBuffer";
  case CL_COMMAND_READ_BUFFER_RECT: return "clEnqueueReadBufferRect";
  case CL_COMMAND_WRITE_BUFFER_RECT: return "clEnqueueWriteBufferRect";
  case CL_COMMAND_COPY_BUFFER_RECT: return "clEnqueueCopyBufferRect";
  case CL_COMMAND_READ_IMAGE: return "clEnqueueReadImage";
  case CL_COMMAND_WRITE_IMAGE: return "clEnqueueWriteImage";
  case CL_COMMAND_COPY_IMAGE: return "clEnqueueCopyImage";
  case CL_COMMAND_FILL_IMAGE: return "clEnqueueFillImage";
  case CL_COMMAND_COPY_IMAGE_TO_BUFFER: return "clEnqueueCopyImageToBuffer";
  case CL_COMMAND_COPY_BUFFER_TO_IMAGE: return "clEnqueueCopyBufferToImage";
  case CL_COMMAND_MAP_BUFFER: return "clEnqueueMapBuffer";
  case CL_COMMAND_MAP_IMAGE: return "clEnqueueMapImage";
  case CL_COMMAND_UNMAP_MEM_OBJECT: return "clEnqueueUnmapMemObject";
  case CL_COMMAND_SVM_MEMCPY: return "clEnqueueSVMMemcpy";
  case CL_COMMAND_SVM_MEMFILL: return "clEnqueueSVMMemFill";
  case CL_COMMAND_SVM_MAP: return "clEnqueueSVMMap";
  case CL_COMMAND_SVM_UNMAP: return "clEnqueueSVMUnmap";
  default: return "a command";
  }
}

/// A command's box of bytes, as the checker knows it.
class CheckedBox {
public:
  explicit CheckedBox(const MemoryUse& use) : use_(use), view_(use.memory->view()) {
    allocation_ = checker()->allocation(view_.allocation, view_.allocationSize, true);
  }

  void define(bool isDefined) const {
    forEachRow([&](Bytes offset, auto, auto) {
      allocation_->shadow.fill(offset, use_.shape.rowBytes, isDefined);
    });
  }

  void copyShadow(const CheckedBox& from) const {
    forEachRow([&](Bytes offset, std::size_t y, std::size_t z) {
      allocation_->shadow.copy(offset, from.allocation_->shadow, from.offsetOf(y, z),
                               use_.shape.rowBytes);
    });
  }

  /// The device's own access.
  void transfer(AccessKind kind, std::string_view function) const {
    if (const check::MappedBytes* mapping = allocation_->mappingAgainst(bytes(), kind))
      checker()->reportOnHost(
          {.kind = FindingKind::OutOfBounds,
           .message =
               fmt::format("{} {} {}, which the host has mapped for {}", function, verbFor(kind),
                           describeBytes(*mapping->bytes.firstInCommon(bytes())),
                           mapping->isForWriting ? "writing" : "reading"),
           .cause = "mapped"});
    touch(kind);
  }

  /// What the host does in between isn't seen, so it is taken to do all that it may.
  void mapOrUnmap(bool maps) const {
    const check::MappedBytes mapping{bytes(), use_.isMappedForWriting};
    std::vector<check::MappedBytes>& mappings = allocation_->mappings;
    if (maps)
      mappings.push_back(mapping);
    else if (const auto found = std::ranges::find(mappings, mapping); found != mappings.end())
      mappings.erase(found);
    if (mapping.isForWriting)
      define(true);
    if (mapping.isForWriting || maps)
      touch(mapping.isForWriting ? AccessKind::Write : AccessKind::Read);
  }

private:
  [[nodiscard]] Bytes offsetOf(std::size_t y, std::size_t z) const {
    return use_.place.row(y, z) - view_.allocationData;
  }

  void forEachRow(auto visit) const {
    for (std::size_t z = 0; z < use_.shape.slices; ++z)
      for (std::size_t y = 0; y < use_.shape.rows; ++y)
        visit(offsetOf(y, z), y, z);
  }

  [[nodiscard]] check::ByteSet bytes() const {
    check::ByteSet set;
    forEachRow([&](Bytes offset, auto, auto) { set.add({offset, use_.shape.rowBytes}); });
    return set;
  }

  void touch(AccessKind kind) const { checker()->touch(allocation_, {kind, bytes()}); }

  const MemoryUse& use_;
  abi::BufferArgument view_;
  std::shared_ptr<check::Allocation> allocation_;
};

void checkMemoryUse(cl_command_type type, const MemoryUse& use, const MemoryUses& all) {
  const CheckedBox box(use);
  switch (type) {
  case CL_COMMAND_MAP_BUFFER:
  case CL_COMMAND_MAP_IMAGE:
  case CL_COMMAND_SVM_MAP: box.mapOrUnmap(true); return;
  case CL_COMMAND_UNMAP_MEM_OBJECT:
  case CL_COMMAND_SVM_UNMAP: box.mapOrUnmap(false); return;
  case CL_COMMAND_NATIVE_KERNEL: box.define(true); return;
  case CL_COMMAND_MIGRATE_MEM_OBJECTS:
  case CL_COMMAND_SVM_MIGRATE_MEM:
    if (!use.reads())
      box.define(false);
    return;
  default: break;
  }
  box.transfer(use.writes() ? AccessKind::Write : AccessKind::Read, functionOf(type));
  if (!use.writes())
    return;
  if (const auto source = std::ranges::find(all, Access::Read, &MemoryUse::access);
      source != all.end())
    box.copyShadow(CheckedBox(*source));
  else
    box.define(true);
}

/// Errors that a correct program can meet, such as a source that doesn't compile, are not.
bool isProgramsFault(cl_int code) {
  return (code <= CL_INVALID_VALUE && code != CL_INVALID_BINARY) || code == CL_MEM_COPY_OVERLAP ||
         code == CL_IMAGE_FORMAT_MISMATCH || code == CL_MISALIGNED_SUB_BUFFER_OFFSET ||
         code == CL_PROFILING_INFO_NOT_AVAILABLE;
}

template <typename T>
bool isA(const auto& object) {
  return dynamic_cast<const T*>(&object) != nullptr;
}

std::string_view nounForLeak(const Object& object) {
  if (const auto* memory = dynamic_cast<const Memory*>(&object);
      memory != nullptr && memory->isSvmAllocation())
    return "SVM allocation";
  if (object.hostReferences() == 0)
    return "";
  return isA<Context>(object)   ? "context"
         : isA<Queue>(object)   ? "queue"
         : isA<Memory>(object)  ? "memory object"
         : isA<Sampler>(object) ? "sampler"
         : isA<Program>(object) ? "program"
         : isA<Kernel>(object)  ? "kernel"
         : isA<Event>(object)   ? "event"
                                : "";
}

/// This runs after the host's static objects have released what they hold.
[[gnu::destructor]] void noteLeaks() {
  if (!hasChecker || Simulator::isForkedCopy())
    return;
  std::map<std::string_view, std::size_t> counts;
  Object::forEachLive([&](const Object& object) { ++counts[nounForLeak(object)]; });
  counts.erase("");
  std::vector<std::string> parts;
  parts.reserve(counts.size());
  for (const auto& [noun, count] : counts)
    parts.push_back(fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s"));
  if (!parts.empty())
    checker()->report({.kind = FindingKind::Leak,
                       .message = fmt::format("the program ends without having released {}",
                                              fmt::join(parts, ", ")),
                       .cause = "at-exit",
                       .severity = results::Severity::Note});
}

} // namespace

check::Checker* checker() {
  // Never destroyed, like the simulator.
  static check::Checker* const instance = []() -> check::Checker* {
    const config::CheckSettings& settings = Platform::instance()->settings().check;
    if (!settings.isOn)
      return nullptr;
    auto* made = new check::Checker(
        settings, [log = &Simulator::instance().log](const results::Finding& finding) {
          return log->record(finding);
        });
    hasChecker = true;
    return made;
  }();
  return instance;
}

void reportFinding(results::Finding finding) {
  if (checker() == nullptr) {
    Simulator::instance().log.record(finding);
    return;
  }
  finding.cause = nameOf(finding.kind);
  checker()->reportOnHost(std::move(finding));
}

void startChecking(const Memory& memory) {
  if (checker() == nullptr)
    return;
  // The host writes fine-grained SVM unseen.
  const abi::BufferArgument view = memory.view();
  const bool isDefined = memory.isSvmAllocation()
                             ? view.isInHostMemory
                             : (memory.flags() & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR)) != 0;
  checker()->allocation(view.allocation, view.allocationSize, isDefined);
}

void checkCommand(const Event& command, check::CommandId id, std::uint64_t sequence,
                  const check::CommandSet& past) {
  // A launch has told the checker what it really touched.
  if (command.type() != CL_COMMAND_NDRANGE_KERNEL && command.type() != CL_COMMAND_TASK)
    for (const MemoryUse& use : command.uses())
      checkMemoryUse(command.type(), use, command.uses());
  checker()->endCommand({id, sequence, std::string(functionOf(command.type()))}, past);
}

bool reportMisuse(std::string_view function, cl_int code, std::string_view codeName,
                  const std::exception& error) {
  const bool isRefusal = isA<Refusal>(error);
  if (Platform::instance() == nullptr || !Platform::instance()->settings().check.isOn ||
      (!isRefusal && !isProgramsFault(code)))
    return false;
  // Programs find out what a platform offers by asking.
  const bool isProbe = isA<UnknownQuery>(error);
  checker()->reportOnHost(
      {.kind = FindingKind::ApiMisuse,
       .message = fmt::format("{} fails with {}: {}", function, codeName, error.what()),
       .cause = std::string(function),
       .severity = isProbe ? results::Severity::Note : results::Severity::Error});
  return true;
}

} // namespace mppasim::core
