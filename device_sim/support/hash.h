// The project's one hash, xxHash. Unlike std::hash it is the same on every host and in every
// release, so its values may be stored and passed between processes.
#pragma once

#include <fmt/format.h>
#include <xxhash.h>

#include <cstdint>
#include <string>
#include <string_view>

namespace mppasim {

/// XXH64. Stored program binaries end in this checksum, so it must not change.
inline std::uint64_t hashOf(std::string_view bytes) { return XXH64(bytes.data(), bytes.size(), 0); }

/// 128 bits in hexadecimal, for a key whose collision would give a wrong result.
inline std::string longHashOf(std::string_view bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

} // namespace mppasim
