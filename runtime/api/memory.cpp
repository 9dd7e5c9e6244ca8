#include "runtime/api/memory.h"

#include "runtime/api/command.h"
#include "runtime/api/entry.h"
#include "runtime/api/info.h"
#include "runtime/api/properties.h"
#include "runtime/core/boards.h"
#include "runtime/core/platform.h"

#include <bit>

namespace mppasim::api {
namespace {

constexpr cl_mem_flags kernelAccessFlags = CL_MEM_READ_WRITE | CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY;
constexpr cl_mem_flags hostAccessFlags =
    CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS;
constexpr cl_mem_flags hostPointerFlags =
    CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR;

Info memoryInfo(const core::Memory& memory, cl_mem_info name) {
  const bool usesHostPointer = (memory.flags() & CL_MEM_USE_HOST_PTR) != 0;
  switch (name) {
  case CL_MEM_TYPE: return Info::of<cl_mem_object_type>(memory.type());
  case CL_MEM_FLAGS: return Info::of<cl_mem_flags>(memory.flags());
  case CL_MEM_SIZE: return Info::of<size_t>(memory.size());
  case CL_MEM_HOST_PTR: return Info::of<void*>(usesHostPointer ? memory.data() : nullptr);
  case CL_MEM_MAP_COUNT: return Info::of<cl_uint>(memory.mapCount());
  case CL_MEM_REFERENCE_COUNT: return Info::of<cl_uint>(memory.hostReferences());
  case CL_MEM_CONTEXT: return Info::handle<cl_context>(&memory.context());
  case CL_MEM_ASSOCIATED_MEMOBJECT: return Info::handle<cl_mem>(memory.parent());
  case CL_MEM_OFFSET: return Info::of<size_t>(memory.offset());
  case CL_MEM_USES_SVM_POINTER: return Info::flag(memory.isInSvm());
  case CL_MEM_PROPERTIES: return Info::list<cl_mem_properties>(memory.properties());
  default: failUnknownQuery(name);
  }
}

void enqueueUnmap(cl_command_queue queue, cl_mem handle, void* pointer, cl_uint waitCount,
                  const cl_event* waitList, cl_event* event) {
  Command command(queue, waitCount, waitList, event);
  const Ref<core::Memory> memory = command.memory(handle);
  const std::optional<core::Mapping> mapping = memory->removeMapping(pointer);
  require(mapping.has_value(), CL_INVALID_VALUE, "{} is not a mapping of this memory object",
          pointer);
  command.submit(CL_COMMAND_UNMAP_MEM_OBJECT, core::unmapWork(command.device(), memory, *mapping));
}

void enqueueMigrate(cl_command_queue queue, cl_uint count, const cl_mem* handles,
                    cl_mem_migration_flags flags, cl_uint waitCount, const cl_event* waitList,
                    cl_event* event) {
  Command command(queue, waitCount, waitList, event);
  const std::vector<Ref<core::Memory>> objects = resolveList(count, handles);
  require(!objects.empty(), CL_INVALID_VALUE, "there is nothing to migrate");
  for (const Ref<core::Memory>& memory : objects)
    command.requireSameContext(*memory, "memory object");
  requireValidMigrationFlags(flags);
  command.submit(CL_COMMAND_MIGRATE_MEM_OBJECTS,
                 core::migrateWork(command.device(), objects, flags));
}

template <typename Kind>
Ref<Kind> asKind(const Ref<core::Memory>& memory, std::string_view noun) {
  Ref<Kind> object = memory.as<Kind>();
  require(static_cast<bool>(object), CL_INVALID_MEM_OBJECT, "the memory object is not {}", noun);
  return object;
}

} // namespace

Ref<core::Buffer> asBuffer(const Ref<core::Memory>& memory) {
  return asKind<core::Buffer>(memory, "a buffer");
}

Ref<core::Image> asImage(const Ref<core::Memory>& memory) {
  return asKind<core::Image>(memory, "an image");
}

Ref<core::Pipe> asPipe(const Ref<core::Memory>& memory) {
  return asKind<core::Pipe>(memory, "a pipe");
}

void requireValidFlags(cl_mem_flags flags) {
  const cl_mem_flags unknown = flags & ~(kernelAccessFlags | hostAccessFlags | hostPointerFlags);
  require(unknown == 0, CL_INVALID_VALUE, "{:#x} are not memory flags", unknown);
  require(std::popcount(flags & kernelAccessFlags) <= 1 &&
              std::popcount(flags & hostAccessFlags) <= 1,
          CL_INVALID_VALUE, "the access flags in {:#x} contradict each other", flags);
  require((flags & CL_MEM_USE_HOST_PTR) == 0 || (flags & hostPointerFlags) == CL_MEM_USE_HOST_PTR,
          CL_INVALID_VALUE,
          "CL_MEM_USE_HOST_PTR excludes CL_MEM_ALLOC_HOST_PTR and CL_MEM_COPY_HOST_PTR");
}

core::MemoryOptions parseMemoryOptions(const cl_mem_properties* properties, cl_mem_flags flags,
                                       void* hostPointer) {
  const Properties<cl_mem_properties> parsed(properties, {}, CL_INVALID_PROPERTY);
  requireValidFlags(flags);
  if ((flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR)) != 0)
    require(hostPointer != nullptr, CL_INVALID_HOST_PTR, "the host pointer to use or copy is NULL");
  else
    require(hostPointer == nullptr, CL_INVALID_HOST_PTR,
            "a host pointer needs CL_MEM_USE_HOST_PTR or CL_MEM_COPY_HOST_PTR");
  return {flags == 0 ? CL_MEM_READ_WRITE : flags, hostPointer, parsed.list()};
}

cl_mem_flags inheritFlags(const core::Memory& parent, cl_mem_flags flags) {
  requireValidFlags(flags);
  require((flags & hostPointerFlags) == 0, CL_INVALID_VALUE,
          "a view of a buffer takes its CL_MEM_*_HOST_PTR flags from the buffer");
  // A view may forbid more than its buffer, but not less.
  const auto narrow = [&](cl_mem_flags group, cl_mem_flags allowsAll, cl_mem_flags allowsNothing) {
    const cl_mem_flags inherited = parent.flags() & group;
    const cl_mem_flags own = flags & group;
    require(own == 0 || own == inherited || own == allowsNothing || (inherited & ~allowsAll) == 0,
            CL_INVALID_VALUE, "flags {:#x} allow an access that the buffer's {:#x} forbid", flags,
            parent.flags());
    return own == 0 ? inherited : own;
  };
  return narrow(kernelAccessFlags, CL_MEM_READ_WRITE, 0) |
         narrow(hostAccessFlags, 0, CL_MEM_HOST_NO_ACCESS) | (parent.flags() & hostPointerFlags);
}

void requireAllocatable(const config::Device& chip, size_t size, cl_int error) {
  if (size > chip.globalMemory)
    throw core::Refusal(error, "{} bytes don't fit in global memory: {} has {} bytes", size,
                        chip.name, chip.globalMemory);
}

void requireValidMigrationFlags(cl_mem_migration_flags flags) {
  require((flags & ~(CL_MIGRATE_MEM_OBJECT_HOST | CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED)) == 0,
          CL_INVALID_VALUE, "{:#x} are not valid migration flags", flags);
}

std::vector<std::byte> parsePattern(const void* pattern, size_t patternSize, size_t start,
                                    size_t size) {
  require(pattern != nullptr, CL_INVALID_VALUE, "the pattern is NULL");
  require(std::has_single_bit(patternSize) && patternSize <= sizeof(cl_long16), CL_INVALID_VALUE,
          "the pattern has {} bytes, not a power of two up to {}", patternSize, sizeof(cl_long16));
  require(start % patternSize == 0 && size % patternSize == 0, CL_INVALID_VALUE,
          "the start, {}, and the size, {}, must be multiples of the pattern's size, {}", start,
          size, patternSize);
  const auto* bytes = static_cast<const std::byte*>(pattern);
  return {bytes, bytes + patternSize};
}

void requireHostMayRead(const core::Memory& memory) {
  require((memory.flags() & (CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS)) == 0,
          CL_INVALID_OPERATION, "the memory object's flags forbid the host to read it");
}

void requireHostMayWrite(const core::Memory& memory) {
  require((memory.flags() & (CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS)) == 0,
          CL_INVALID_OPERATION, "the memory object's flags forbid the host to write it");
}

std::byte* hostBytes(const void* pointer) {
  require(pointer != nullptr, CL_INVALID_VALUE, "the host pointer is NULL");
  return static_cast<std::byte*>(const_cast<void*>(pointer));
}

core::DevicePointer placeInBuffer(const Ref<core::Buffer>& buffer, size_t offset, size_t size) {
  require(saturatedSum(offset, size) <= buffer->size(), CL_INVALID_VALUE,
          "{} bytes at offset {} don't lie in the buffer's {}", size, offset, buffer->size());
  return {buffer, {buffer->data() + offset}};
}

void requireNoOverlap(const core::DevicePointer& from, const core::DevicePointer& to,
                      const BoxSize& shape) {
  require(from.memory->view().allocation != to.memory->view().allocation ||
              !boxesOverlap(from.place, to.place, shape),
          CL_MEM_COPY_OVERLAP, "the source and the destination overlap");
}

void addMemoryEntries(cl_icd_dispatch& table) {
  table.clRetainMemObject = entry<"clRetainMemObject", retain<cl_mem>>;
  table.clReleaseMemObject = entry<"clReleaseMemObject", release<cl_mem>>;
  table.clGetMemObjectInfo = entry<"clGetMemObjectInfo", query<cl_mem, memoryInfo>>;
  table.clSetMemObjectDestructorCallback =
      entry<"clSetMemObjectDestructorCallback", setDestructorCallback<cl_mem>>;
  table.clEnqueueUnmapMemObject = entry<"clEnqueueUnmapMemObject", enqueueUnmap>;
  table.clEnqueueMigrateMemObjects = entry<"clEnqueueMigrateMemObjects", enqueueMigrate>;
}

} // namespace mppasim::api
