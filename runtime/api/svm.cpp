#include "runtime/core/svm.h"

#include "runtime/api/command.h"
#include "runtime/api/entry.h"
#include "runtime/api/memory.h"
#include "runtime/api/platform.h"
#include "runtime/core/boards.h"
#include "runtime/core/svm_arena.h"

#include <bit>

namespace mppasim::api {
namespace {

void* allocateSvm(cl_context handle, cl_svm_mem_flags flags, size_t size, cl_uint alignment) {
  constexpr cl_svm_mem_flags access = CL_MEM_READ_WRITE | CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY;
  constexpr cl_svm_mem_flags known = access | CL_MEM_SVM_FINE_GRAIN_BUFFER | CL_MEM_SVM_ATOMICS;
  const Ref<core::Context> context = resolve(handle);
  requireOpenCl20();
  require((flags & ~known) == 0 && std::popcount(flags & access) <= 1, CL_INVALID_VALUE,
          "{:#x} are not valid SVM flags", flags);
  require((flags & CL_MEM_SVM_ATOMICS) == 0 || (flags & CL_MEM_SVM_FINE_GRAIN_BUFFER) != 0,
          CL_INVALID_VALUE, "CL_MEM_SVM_ATOMICS needs CL_MEM_SVM_FINE_GRAIN_BUFFER");
  require(size != 0, CL_INVALID_BUFFER_SIZE, "the size is 0");
  requireAllocatable(context->chip(), size, CL_INVALID_BUFFER_SIZE);
  require(std::popcount(alignment) <= 1 && alignment <= core::SvmArena::alignment, CL_INVALID_VALUE,
          "the alignment is {}, not a power of two up to {}", alignment, core::SvmArena::alignment);
  return context->svm().allocate(flags, size);
}

// These two have no status to return.

void* CL_API_CALL svmAlloc(cl_context context, cl_svm_mem_flags flags, size_t size,
                           cl_uint alignment) {
  return entry<"clSVMAlloc", allocateSvm>(context, flags, size, alignment, nullptr);
}

void CL_API_CALL svmFree(cl_context context, void* pointer) {
  if (pointer != nullptr)
    guard("clSVMFree", [&] { resolve(context)->svm().free(pointer); }, context);
}

using SvmFreeFunction = void(CL_CALLBACK*)(cl_command_queue, cl_uint, void**, void*);

void enqueueSvmFree(cl_command_queue queue, cl_uint count, void** list, SvmFreeFunction function,
                    void* userData, cl_uint waitCount, const cl_event* waitList, cl_event* event) {
  Command command(queue, waitCount, waitList, event);
  require((count == 0) == (list == nullptr), CL_INVALID_VALUE,
          "the list of pointers must be NULL just if it is empty");
  core::SvmTable& svm = command.context().svm();
  std::vector<void*> pointers(list, list + count);
  if (function == nullptr) {
    std::erase(pointers, nullptr);
    for (const void* pointer : pointers)
      (void)svm.locate(pointer, 0, CL_INVALID_VALUE);
  }
  const auto call = [=, &svm] {
    if (function != nullptr)
      function(queue, count, std::vector(pointers).data(), userData);
    else
      for (const void* pointer : pointers)
        svm.free(pointer);
  };
  command.submit(CL_COMMAND_SVM_FREE, core::hostCallWork({}, call));
}

void enqueueSvmMemcpy(cl_command_queue queue, cl_bool blocking, void* destination,
                      const void* source, size_t size, cl_uint waitCount, const cl_event* waitList,
                      cl_event* event) {
  Command command(queue, waitCount, waitList, event);
  const core::SvmTable& svm = command.context().svm();
  const core::DevicePointer from = svm.locateAnywhere(hostBytes(source), size);
  const core::DevicePointer to = svm.locateAnywhere(hostBytes(destination), size);
  const auto [low, high] = std::minmax(
      {reinterpret_cast<std::uintptr_t>(source), reinterpret_cast<std::uintptr_t>(destination)});
  require(high - low >= size, CL_MEM_COPY_OVERLAP, "the source and the destination overlap");
  command.submit(CL_COMMAND_SVM_MEMCPY, core::svmCopyWork(command.device(), from, to, size),
                 blocking);
}

void enqueueSvmMemFill(cl_command_queue queue, void* pointer, const void* pattern,
                       size_t patternSize, size_t size, cl_uint waitCount, const cl_event* waitList,
                       cl_event* event) {
  Command command(queue, waitCount, waitList, event);
  const core::DevicePointer to = command.context().svm().locateAnywhere(hostBytes(pointer), size);
  std::vector<std::byte> bytes =
      parsePattern(pattern, patternSize, reinterpret_cast<std::uintptr_t>(pointer), size);
  command.submit(CL_COMMAND_SVM_MEMFILL,
                 core::svmFillWork(command.device(), to, size, std::move(bytes)));
}

void enqueueSvmMap(cl_command_queue queue, cl_bool blocking, cl_map_flags flags, void* pointer,
                   size_t size, cl_uint waitCount, const cl_event* waitList, cl_event* event) {
  Command command(queue, waitCount, waitList, event);
  const core::DevicePointer mapped =
      command.context().svm().locateAnywhere(hostBytes(pointer), size);
  require(size != 0, CL_INVALID_VALUE, "the size is 0");
  requireValidMapFlags(flags);
  if (core::isInDdr(mapped))
    command.submitMap(CL_COMMAND_SVM_MAP, *mapped.memory, {mapped.place, {size}, flags}, blocking);
  else
    command.submit(CL_COMMAND_SVM_MAP, {}, blocking);
}

void enqueueSvmUnmap(cl_command_queue queue, void* pointer, cl_uint waitCount,
                     const cl_event* waitList, cl_event* event) {
  Command command(queue, waitCount, waitList, event);
  const core::DevicePointer mapped = command.context().svm().locateAnywhere(hostBytes(pointer), 0);
  core::Work work;
  if (core::isInDdr(mapped)) {
    const std::optional<core::Mapping> mapping = mapped.memory->removeMapping(pointer);
    require(mapping.has_value(), CL_INVALID_VALUE, "no mapping starts at {}", pointer);
    work = core::unmapWork(command.device(), mapped.memory, *mapping);
  }
  command.submit(CL_COMMAND_SVM_UNMAP, std::move(work));
}

void enqueueSvmMigrate(cl_command_queue queue, cl_uint count, const void** pointers,
                       const size_t* sizes, cl_mem_migration_flags flags, cl_uint waitCount,
                       const cl_event* waitList, cl_event* event) {
  Command command(queue, waitCount, waitList, event);
  require(count != 0 && pointers != nullptr, CL_INVALID_VALUE, "there is nothing to migrate");
  requireValidMigrationFlags(flags);
  std::vector<Ref<core::Memory>> parts;
  for (cl_uint i = 0; i < count; ++i) {
    const size_t size = sizes == nullptr ? 0 : sizes[i];
    const core::DevicePointer part =
        command.context().svm().locate(hostBytes(pointers[i]), size, CL_INVALID_VALUE);
    if (core::isInDdr(part) && size == 0)
      parts.push_back(part.memory);
    else if (core::isInDdr(part))
      parts.emplace_back(
          core::Object::make<core::Buffer>(*asBuffer(part.memory), part.memory->flags(),
                                           part.place.start - part.memory->data(), size));
  }
  command.submit(CL_COMMAND_SVM_MIGRATE_MEM,
                 parts.empty() ? core::Work{} : core::migrateWork(command.device(), parts, flags));
}

} // namespace

void addSvmEntries(cl_icd_dispatch& table) {
  table.clSVMAlloc = svmAlloc;
  table.clSVMFree = svmFree;
  table.clEnqueueSVMFree = entry<"clEnqueueSVMFree", enqueueSvmFree>;
  table.clEnqueueSVMMemcpy = entry<"clEnqueueSVMMemcpy", enqueueSvmMemcpy>;
  table.clEnqueueSVMMemFill = entry<"clEnqueueSVMMemFill", enqueueSvmMemFill>;
  table.clEnqueueSVMMap = entry<"clEnqueueSVMMap", enqueueSvmMap>;
  table.clEnqueueSVMUnmap = entry<"clEnqueueSVMUnmap", enqueueSvmUnmap>;
  table.clEnqueueSVMMigrateMem = entry<"clEnqueueSVMMigrateMem", enqueueSvmMigrate>;
}

} // namespace mppasim::api
