// A kernel of a built program, with the arguments that the host has set.
#pragma once

#include "runtime/core/memory.h"
#include "runtime/core/program.h"
#include "runtime/core/queue.h"

#include <variant>

namespace mppasim::core {

class Kernel final : public ContextObject {
public:
  struct Unset {};
  struct NullBuffer {};
  struct SvmPointer {
    const void* address;
  };
  /// Setting a memory object as an argument doesn't retain it.
  using Argument = std::variant<Unset, abi::ValueArgument, abi::LocalArgument, NullBuffer,
                                WeakRef<Memory>, SvmPointer, WeakRef<Queue>>;

  /// Throws unless every executable of the program has this kernel, with the same parameters.
  Kernel(Program& program, std::string_view name);

  [[nodiscard]] Ref<Kernel> clone() const;

  [[nodiscard]] Program& program() const { return pin_.program(); }
  /// As built for the first device.
  [[nodiscard]] const compiler::KernelInfo& info() const { return *info_; }
  /// Throws if the kernel wasn't built for the device.
  [[nodiscard]] std::shared_ptr<const Build> buildFor(const Device& device) const;

  void setArgument(std::size_t index, Argument argument);
  [[nodiscard]] std::vector<Argument> arguments() const;
  /// The SVM allocations that the host says the kernel reaches through other pointers.
  void setIndirectPointers(std::vector<const void*> pointers);
  [[nodiscard]] std::vector<const void*> indirectPointers() const;

private:
  Program::Pin pin_;
  std::shared_ptr<const compiler::KernelInfo> info_;
  mutable std::mutex mutex_;
  std::vector<Argument> arguments_;
  std::vector<const void*> indirectPointers_;
};

/// The kernel's `__local` variables and arguments together.
Bytes localMemoryUse(const compiler::KernelInfo& info, const auto& arguments) {
  Bytes total = info.local.size;
  for (const auto& argument : arguments)
    if (const auto* local = std::get_if<abi::LocalArgument>(&argument))
      total += std::min(local->size, ~total);
  return total;
}

} // namespace mppasim::core
