// The container of program binaries and cache entries: a versioned, checksummed list of fields.
#pragma once

#include <cstdint>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace mppasim::compiler {

/// The message says what is wrong, as a phrase that follows the record's name.
class RecordError : public std::runtime_error {
public:
  using std::runtime_error::runtime_error;
};

struct RecordFormat {
  std::string_view magic;
  std::uint64_t version = 0;
};

std::string writeRecord(const RecordFormat& format, std::span<const std::string_view> fields);
/// Takes older versions too. The fields point into `record`. Throws RecordError.
std::vector<std::string_view> readRecord(const RecordFormat& format, std::string_view record);

} // namespace mppasim::compiler
