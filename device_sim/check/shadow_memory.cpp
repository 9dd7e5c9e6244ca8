#include "device_sim/check/shadow_memory.h"

#include <algorithm>
#include <cstring>

namespace mppasim::check {

constinit const std::array<ShadowMemory::PageBytes, 2> ShadowMemory::uniformPages = [] {
  std::array<PageBytes, 2> pages{};
  pages[0].fill(std::byte{0xff});
  return pages;
}();

std::byte* ShadowMemory::Page::writable() {
  if (!mixed)
    mixed = std::make_unique<PageBytes>(uniformPages[isDefined ? 1 : 0]);
  return mixed->data();
}

template <typename Visit>
void ShadowMemory::forEachPart(Bytes offset, Bytes size, Visit visit) {
  for (const Bytes end = offset + size; offset < end;) {
    const Bytes part = std::min(end - offset, pageSize - offset % pageSize);
    visit(offset, part);
    offset += part;
  }
}

ShadowMemory::ShadowMemory(Bytes size, bool isDefined) : pages_((size + pageSize - 1) / pageSize) {
  for (Page& page : pages_)
    page.isDefined = isDefined;
}

void ShadowMemory::read(Bytes offset, std::span<std::byte> shadow) const {
  forEachPart(offset, shadow.size(), [&](Bytes at, Bytes size) {
    std::memcpy(&shadow[at - offset], pages_[at / pageSize].bytes() + at % pageSize, size);
  });
}

void ShadowMemory::write(Bytes offset, std::span<const std::byte> shadow) {
  forEachPart(offset, shadow.size(), [&](Bytes at, Bytes size) {
    Page& page = pages_[at / pageSize];
    const std::byte* bits = &shadow[at - offset];
    if (page.mixed || std::memcmp(page.bytes(), bits, size) != 0)
      std::memmove(page.writable() + at % pageSize, bits, size);
  });
}

void ShadowMemory::fill(Bytes offset, Bytes size, bool isDefined) {
  forEachPart(offset, size, [&](Bytes at, Bytes part) {
    Page& page = pages_[at / pageSize];
    if (part == pageSize)
      page = {nullptr, isDefined};
    else if (page.mixed || page.isDefined != isDefined)
      std::memset(page.writable() + at % pageSize, isDefined ? 0 : 0xff, part);
  });
}

void ShadowMemory::copy(Bytes offset, const ShadowMemory& from, Bytes fromOffset, Bytes size) {
  PageBytes spare;
  forEachPart(offset, size, [&](Bytes at, Bytes part) {
    const std::span shadow(from.view(fromOffset + at - offset, {spare.data(), part}), part);
    if (isAllDefined(shadow))
      fill(at, part, true);
    else
      write(at, shadow);
  });
}

bool ShadowMemory::isDefined(Bytes offset, Bytes size) const {
  bool all = true;
  forEachPart(offset, size, [&](Bytes at, Bytes part) {
    const Page& page = pages_[at / pageSize];
    all = all && (page.mixed ? isAllDefined({page.bytes() + at % pageSize, part}) : page.isDefined);
  });
  return all;
}

} // namespace mppasim::check
