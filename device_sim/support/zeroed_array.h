// A large table of which only a small part may be used.
#pragma once

#include <cstdlib>
#include <memory>
#include <new>

namespace mppasim {

struct FreeMemory {
  void operator()(void* memory) const { std::free(memory); }
};

/// From `calloc`, so that the part which is never touched costs nothing.
template <typename T>
using ZeroedArray = std::unique_ptr<T[], FreeMemory>;

template <typename T>
ZeroedArray<T> makeZeroedArray(std::size_t size) {
  ZeroedArray<T> array(static_cast<T*>(std::calloc(size, sizeof(T))));
  if (!array)
    throw std::bad_alloc();
  return array;
}

} // namespace mppasim
