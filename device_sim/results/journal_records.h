// How the journal's records are laid out.
#pragma once

#include "device_sim/results/finding.h"

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace mppasim::results {

// A record is a header and then its fields, as the host lays them out in memory. A string is its
// length and then its bytes. The tag's last byte is the version of the record's layout.
enum class RecordTag : std::uint32_t {
  Launch = 0x4d'50'4c'02,
  Finding = 0x4d'50'46'02,
  Transfers = 0x4d'50'54'01,
  Padding = 0x4d'50'50'01
};

struct RecordHeader {
  RecordTag tag{};
  std::uint32_t size = 0; ///< Of the fields.
  std::uint64_t writer = 0;
};

bool transferLaunch(auto& coder, auto& launch) {
  auto& range = launch.range;
  return coder(launch.sequence, launch.kernel, launch.board, range.dimensions, range.offset,
               range.global, range.local, launch.engine, launch.fallbackReason, launch.counters,
               launch.unitsUsed, launch.timing, launch.peCycles);
}

bool transferFinding(auto& coder, auto& finding) {
  return coder(finding.kind, finding.kernel, finding.file, finding.line, finding.message,
               finding.column, finding.sourceText, finding.cause, finding.variable,
               finding.workItem, finding.remarks, finding.count, finding.severity);
}

bool transferRemark(auto& coder, auto& remark) {
  auto& source = remark.source;
  return coder(source.file, source.line, source.column, source.text, remark.message);
}

class RecordEncoder {
public:
  RecordEncoder() : bytes_(sizeof(RecordHeader), '\0') { bytes_.reserve(256); }

  bool operator()(const auto&... fields) {
    (put(fields), ...);
    return true;
  }

  std::string_view seal(RecordTag tag, std::uint64_t writer) {
    const RecordHeader header{tag, static_cast<std::uint32_t>(bytes_.size() - sizeof header),
                              writer};
    std::memcpy(bytes_.data(), &header, sizeof header);
    return bytes_;
  }

private:
  template <typename Field>
  void put(const Field& field) {
    static_assert(std::has_unique_object_representations_v<Field>);
    bytes_.append(reinterpret_cast<const char*>(&field), sizeof field);
  }
  void put(const std::string& text) {
    put(static_cast<std::uint32_t>(text.size()));
    bytes_ += text;
  }
  void put(const Remark& remark) { transferRemark(*this, remark); }
  template <typename Element>
  void put(const std::vector<Element>& list) {
    put(static_cast<std::uint32_t>(list.size()));
    for (const Element& element : list)
      put(element);
  }

  std::string bytes_;
};

class RecordDecoder {
public:
  explicit RecordDecoder(std::string_view bytes) : bytes_(bytes) {}

  /// False if the bytes run out.
  bool operator()(auto&... fields) { return (get(fields) && ...); }
  [[nodiscard]] std::size_t left() const { return bytes_.size(); }

private:
  bool get(auto& field) {
    if (bytes_.size() < sizeof field)
      return false;
    bytes_.copy(reinterpret_cast<char*>(&field), sizeof field);
    bytes_.remove_prefix(sizeof field);
    return true;
  }
  bool get(std::string& text) {
    std::uint32_t size = 0;
    if (!get(size) || bytes_.size() < size)
      return false;
    text = bytes_.substr(0, size);
    bytes_.remove_prefix(size);
    return true;
  }
  bool get(Remark& remark) { return transferRemark(*this, remark); }
  template <typename Element>
  bool get(std::vector<Element>& list) {
    std::uint32_t size = 0;
    if (!get(size) || bytes_.size() < size)
      return false;
    list.resize(size);
    return std::ranges::all_of(list, [&](Element& element) { return get(element); });
  }

  std::string_view bytes_;
};

} // namespace mppasim::results
