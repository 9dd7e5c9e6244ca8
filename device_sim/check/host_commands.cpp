#include "device_sim/check/host_commands.h"

#include <fmt/format.h>

#include <algorithm>

namespace mppasim::check {
namespace {

/// A command's box of bytes, as the checker knows it.
class CheckedBox {
public:
  CheckedBox(Checker& checker, std::uint64_t command, const abi::BufferArgument& memory,
             const results::BoxUse& use)
      : checker_(checker), command_(command), use_(use), data_(memory.allocationData),
        allocation_(checker.allocation(memory.allocation, memory.allocationSize, true)) {}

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
    if (const MappedBytes* mapping = allocation_->mappingAgainst(bytes(), kind))
      checker_.reportOnHost(
          {.kind = results::FindingKind::OutOfBounds,
           .message =
               fmt::format("{} {} {}, which the host has mapped for {}", function, verbFor(kind),
                           describeBytes(*mapping->bytes.firstInCommon(bytes())),
                           mapping->isForWriting ? "writing" : "reading"),
           .cause = "mapped"});
    touch(kind);
  }

  /// What the host does in between isn't seen, so it is taken to do all that it may.
  void mapOrUnmap(bool maps) const {
    const MappedBytes mapping{bytes(), use_.isMappedForWriting};
    std::vector<MappedBytes>& mappings = allocation_->mappings;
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
    return use_.place.row(y, z) - data_;
  }

  void forEachRow(auto visit) const {
    for (std::size_t z = 0; z < use_.shape.slices; ++z)
      for (std::size_t y = 0; y < use_.shape.rows; ++y)
        visit(offsetOf(y, z), y, z);
  }

  [[nodiscard]] ByteSet bytes() const {
    ByteSet set;
    forEachRow([&](Bytes offset, auto, auto) { set.add({offset, use_.shape.rowBytes}); });
    return set;
  }

  void touch(AccessKind kind) const { checker_.touch(command_, allocation_, {kind, bytes()}); }

  Checker& checker_;
  std::uint64_t command_;
  const results::BoxUse& use_;
  const std::byte* data_;
  std::shared_ptr<Allocation> allocation_;
};

/// A copy carries its source's shadow along. Whatever else writes, writes defined bytes.
void defineWritten(Checker& checker, const CheckedBox& box, const results::EndedCommand& command) {
  for (const auto& [memory, use] : command.uses)
    if (use.access == results::Access::Read)
      return box.copyShadow({checker, command.sequence, memory, use});
  box.define(true);
}

} // namespace

void followMemoryUses(Checker& checker, const results::EndedCommand& command) {
  using results::CommandType;
  for (const auto& [memory, use] : command.uses) {
    const CheckedBox box(checker, command.sequence, memory, use);
    switch (command.type.effect) {
    case CommandType::Map: box.mapOrUnmap(true); break;
    case CommandType::Unmap: box.mapOrUnmap(false); break;
    case CommandType::NativeKernel: box.define(true); break;
    case CommandType::Migration:
      if (!use.reads())
        box.define(false);
      break;
    default:
      box.transfer(use.writes() ? AccessKind::Write : AccessKind::Read, command.type.function);
      if (use.writes())
        defineWritten(checker, box, command);
    }
  }
}

} // namespace mppasim::check
