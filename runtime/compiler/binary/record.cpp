#include "runtime/compiler/binary/record.h"

#include "device_sim/support/hash.h"

#include <fmt/format.h>
#include <llvm/Support/Endian.h>

#include <array>

namespace mppasim::compiler {
namespace {

constexpr std::size_t numberBytes = sizeof(std::uint64_t);

void appendNumber(std::string& record, std::uint64_t number) {
  std::array<char, numberBytes> bytes{};
  llvm::support::endian::write64le(bytes.data(), number);
  record.append(bytes.data(), bytes.size());
}

std::string_view takeBytes(std::string_view& rest, std::uint64_t count) {
  if (count > rest.size())
    throw RecordError("is cut short");
  const std::string_view bytes = rest.substr(0, count);
  rest.remove_prefix(count);
  return bytes;
}

std::uint64_t takeNumber(std::string_view& rest) {
  return llvm::support::endian::read64le(takeBytes(rest, numberBytes).data());
}

} // namespace

std::string writeRecord(const RecordFormat& format, std::span<const std::string_view> fields) {
  std::string record(format.magic);
  appendNumber(record, format.version);
  appendNumber(record, fields.size());
  for (const std::string_view field : fields) {
    appendNumber(record, field.size());
    record += field;
  }
  appendNumber(record, hashOf(record));
  return record;
}

std::vector<std::string_view> readRecord(const RecordFormat& format, std::string_view record) {
  if (!record.starts_with(format.magic))
    throw RecordError("was not made by mppasim");
  std::string_view rest = record.substr(format.magic.size());
  if (const std::uint64_t version = takeNumber(rest); version == 0 || version > format.version)
    throw RecordError(fmt::format("has format version {}, but this mppasim reads up to version {}",
                                  version, format.version));
  std::vector<std::string_view> fields;
  for (std::uint64_t count = takeNumber(rest); count > 0; --count)
    fields.push_back(takeBytes(rest, takeNumber(rest)));
  const std::string_view covered = record.substr(0, record.size() - rest.size());
  if (takeNumber(rest) != hashOf(covered))
    throw RecordError("is damaged: its checksum is wrong");
  if (!rest.empty())
    throw RecordError("is damaged: it goes on past its end");
  return fields;
}

} // namespace mppasim::compiler
