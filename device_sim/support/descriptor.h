// An owned file descriptor.
#pragma once

#include <algorithm>
#include <array>
#include <cerrno>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>

#include <unistd.h>

namespace mppasim {

/// Failures throw std::system_error.
class Descriptor {
public:
  /// Takes the result of a call such as `open`. `name` is for messages.
  Descriptor(int descriptor, const char* name) : descriptor_(descriptor) {
    const int error = errno;
    name_ = name;
    if (descriptor_ < 0)
      throw std::system_error(error, std::generic_category(), name_);
  }
  Descriptor(Descriptor&& other) noexcept
      : descriptor_(std::exchange(other.descriptor_, -1)), name_(std::move(other.name_)) {}
  ~Descriptor() {
    if (descriptor_ >= 0)
      close(descriptor_);
  }

  [[nodiscard]] int get() const { return descriptor_; }

  /// Gives fewer than `most` bytes only at the end of the file.
  [[nodiscard]] std::string read(std::size_t most = std::string::npos) const {
    std::string bytes;
    for (std::array<char, 1 << 14> piece{}; bytes.size() < most;) {
      const ssize_t size =
          ::read(descriptor_, piece.data(), std::min(piece.size(), most - bytes.size()));
      if (size > 0)
        bytes.append(piece.data(), size);
      else if (size == 0)
        break;
      else if (errno != EINTR)
        fail();
    }
    return bytes;
  }

  void write(std::string_view bytes) const {
    while (!bytes.empty()) {
      const ssize_t written = ::write(descriptor_, bytes.data(), bytes.size());
      if (written >= 0)
        bytes.remove_prefix(static_cast<std::size_t>(written));
      else if (errno != EINTR)
        fail();
    }
  }

  [[noreturn]] void fail() const { throw std::system_error(errno, std::generic_category(), name_); }

private:
  int descriptor_;
  std::string name_;
};

} // namespace mppasim
