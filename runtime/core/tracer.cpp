#include "runtime/core/tracer.h"

#include "device_sim/replay/what_if.h"
#include "runtime/compiler/embedded_sources.h"

#include <array>

namespace mppasim::core {
namespace {

std::string_view nameOfCommand(cl_command_type type) {
  // The specification numbers them in this order.
  static constexpr auto names = std::to_array<std::string_view>({"ndrange_kernel",
                                                                 "task",
                                                                 "native_kernel",
                                                                 "read_buffer",
                                                                 "write_buffer",
                                                                 "copy_buffer",
                                                                 "read_image",
                                                                 "write_image",
                                                                 "copy_image",
                                                                 "copy_image_to_buffer",
                                                                 "copy_buffer_to_image",
                                                                 "map_buffer",
                                                                 "map_image",
                                                                 "unmap_mem_object",
                                                                 "marker",
                                                                 "acquire_gl_objects",
                                                                 "release_gl_objects",
                                                                 "read_buffer_rect",
                                                                 "write_buffer_rect",
                                                                 "copy_buffer_rect",
                                                                 "user",
                                                                 "barrier",
                                                                 "migrate_mem_objects",
                                                                 "fill_buffer",
                                                                 "fill_image",
                                                                 "svm_free",
                                                                 "svm_memcpy",
                                                                 "svm_memfill",
                                                                 "svm_map",
                                                                 "svm_unmap",
                                                                 "svm_migrate_mem"});
  static_assert(CL_COMMAND_NDRANGE_KERNEL + names.size() - 1 == CL_COMMAND_SVM_MIGRATE_MEM);
  const std::size_t index = type - CL_COMMAND_NDRANGE_KERNEL;
  return index < names.size() ? names[index] : "other";
}

/// From the box's first byte to its last.
trace::MemoryUse extentOf(const MemoryUse& use) {
  const abi::BufferArgument view = use.memory->view();
  const std::byte* end =
      use.place.row(use.shape.rows - 1, use.shape.slices - 1) + use.shape.rowBytes;
  return {view.allocation, static_cast<Bytes>(use.place.start - view.allocationData),
          static_cast<Bytes>(end - use.place.start), use.access != Access::Read};
}

} // namespace

Tracer::KnownProgram& Tracer::programOf(const ModulePointer& module) {
  const std::scoped_lock lock(programsMutex_);
  if (const auto known = programs_.find(module); known != programs_.end())
    return known->second;
  std::erase_if(programs_, [](const auto& entry) { return entry.first.expired(); });
  KnownProgram& program = programs_[module];
  program.traced.digest = std::hash<std::string>()(*module->bitcode);
  for (compiler::Header& source : compiler::embeddedSources(*module))
    program.traced.texts.try_emplace(std::move(source.name), std::move(source.text));
  return program;
}

trace::TracedQueue& Tracer::queueOf(const Queue& queue) {
  const auto [place, isNew] = queues_.try_emplace(&queue);
  KnownQueue& known = place->second;
  if (isNew || known.serial != queue.serial())
    known = {queue.serial(), {queue.device().board(), queue.isInOrder()}};
  return known.traced;
}

results::WhatIf Tracer::runWhatIf(const ModulePointer& module, const replay::Original& original) {
  // A program often warms up with a small launch, which says little about the real ones.
  constexpr std::uint64_t muchLarger = 4;
  const std::uint64_t items = model::volume(original.launch.range.global);
  std::uint64_t& studied = programOf(module).studiedItems[original.kernel];
  if (items / muchLarger < studied)
    return {};
  studied = items;
  return replay::runWhatIf(settings_, original);
}

std::unique_ptr<trace::LaunchProfiler> Tracer::watch(const ModulePointer& module,
                                                     std::string_view kernel) {
  return recorder_.watch(programOf(module).traced, kernel);
}

void Tracer::launchEnded(const ModulePointer& module, const trace::FinishedLaunch& launch,
                         std::unique_ptr<trace::LaunchProfiler> profiler) {
  recorder_.record(programOf(module).traced, launch, std::move(profiler));
}

void Tracer::commandEnded(const Event& command, cl_int status,
                          std::span<const Ref<Event>> waitList) {
  trace::CommandRecord record{.sequence = command.sequence(),
                              .type = nameOfCommand(command.type()),
                              .isBarrier = command.type() == CL_COMMAND_BARRIER,
                              .status = status,
                              .queued = command.queuedAt(),
                              .interval = command.interval()};
  for (const Ref<Event>& awaited : waitList)
    if (awaited->queue() != nullptr)
      record.waitsFor.push_back(awaited->sequence());
  if (command.type() != CL_COMMAND_NDRANGE_KERNEL && command.type() != CL_COMMAND_TASK)
    for (const MemoryUse& use : command.uses())
      if (use.shape.bytes() != 0)
        record.uses.push_back(extentOf(use));
  recorder_.record(queueOf(*command.queue()), record);
}

} // namespace mppasim::core
