// Which bits of a piece of memory have never been given a value.
#pragma once

#include "device_sim/config/device.h"

#include <array>
#include <cstddef>
#include <cstring>
#include <memory>
#include <span>
#include <vector>

namespace mppasim::check {

/// A set bit stands for an unset one. A page that is all set or all unset takes no memory.
class ShadowMemory {
public:
  ShadowMemory(Bytes size, bool isDefined);

  /// Gives the shadow where it lies, or else a copy in `spare`, whose size is that of the access.
  [[nodiscard]] const std::byte* view(Bytes offset, std::span<std::byte> spare) const {
    if (offset % pageSize + spare.size() <= pageSize)
      return pages_[offset / pageSize].bytes() + offset % pageSize;
    read(offset, spare);
    return spare.data();
  }
  void read(Bytes offset, std::span<std::byte> shadow) const;
  void write(Bytes offset, std::span<const std::byte> shadow);
  void fill(Bytes offset, Bytes size, bool isDefined);
  /// The same as filling it with defined bits, but quicker for a single word.
  void define(Bytes offset, Bytes size) {
    const Page& page = pages_[offset / pageSize];
    const bool isInPage = offset % pageSize + size <= pageSize;
    if (isInPage && page.mixed && size == sizeof(std::uint32_t))
      std::memset(page.mixed->data() + offset % pageSize, 0, sizeof(std::uint32_t));
    else if (!isInPage || page.mixed || !page.isDefined)
      fill(offset, size, true);
  }
  void copy(Bytes offset, const ShadowMemory& from, Bytes fromOffset, Bytes size);
  [[nodiscard]] bool isDefined(Bytes offset, Bytes size) const;

private:
  static constexpr Bytes pageSize = 1024;
  using PageBytes = std::array<std::byte, pageSize>;

  struct Page {
    std::unique_ptr<PageBytes> mixed;
    bool isDefined = false; ///< Unless it is mixed.

    [[nodiscard]] const std::byte* bytes() const {
      return (mixed ? *mixed : uniformPages[isDefined ? 1 : 0]).data();
    }
    std::byte* writable();
  };

  /// Calls `visit` with the offset and the size of the range's part in each page.
  template <typename Visit>
  static void forEachPart(Bytes offset, Bytes size, Visit visit);

  static const std::array<PageBytes, 2> uniformPages;
  std::vector<Page> pages_;
};

inline bool isAllDefined(std::span<const std::byte> shadow) {
  if (std::uint32_t word = 0; shadow.size() == sizeof word)
    return std::memcmp(shadow.data(), &word, sizeof word) == 0;
  std::byte any{};
  for (const std::byte bits : shadow)
    any |= bits;
  return any == std::byte{};
}

} // namespace mppasim::check
