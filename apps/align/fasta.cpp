#include "apps/align/fasta.h"

#include "apps/common/error.h"
#include "apps/common/files.h"
#include "apps/common/text.h"

#define ZLIB_CONST
#include <zlib.h>

#include <array>
#include <cctype>
#include <filesystem>
#include <memory>
#include <utility>

namespace mppasim::apps::align {
namespace {

std::string gunzip(const std::string& packed, const std::string& path) {
  constexpr std::size_t limitInMiB = 64;
  constexpr int gzipOnly = 16 + MAX_WBITS;
  z_stream stream{.next_in = reinterpret_cast<const Bytef*>(packed.data()),
                  .avail_in = static_cast<uInt>(packed.size())};
  int status = inflateInit2(&stream, gzipOnly);
  const std::unique_ptr<z_stream, int (*)(z_streamp)> ender(&stream, inflateEnd);
  std::string bytes;
  for (std::array<Bytef, 1 << 16> chunk{}; status == Z_OK;) {
    stream.next_out = chunk.data();
    stream.avail_out = chunk.size();
    status = inflate(&stream, Z_NO_FLUSH);
    bytes.append(chunk.data(), stream.next_out);
    if (bytes.size() > limitInMiB << 20)
      throw Error("{} unpacks to more than the limit of {} MiB", path, limitInMiB);
    if (status == Z_STREAM_END && stream.avail_in != 0) // bgzip and cat string streams together.
      status = inflateReset(&stream);
  }
  if (status != Z_STREAM_END)
    throw Error("cannot unpack {}: it is damaged or cut short", path);
  return bytes;
}

/// A spreadsheet quotes a line that has a comma.
std::string_view unquoted(std::string_view text) {
  const bool isQuoted = text.size() >= 2 && text.starts_with('"') && text.ends_with('"');
  return isQuoted ? text.substr(1, text.size() - 2) : text;
}

class FastaReader {
public:
  explicit FastaReader(const std::string& path) : path_(path) {}

  void read(const Line& line) {
    const std::string_view text = unquoted(line.text);
    if (text.starts_with(';'))
      return;
    if (text.starts_with('@') && headerLine_ == 0)
      throw Error("{}:{}: this looks like FASTQ; convert it to FASTA", path_, line.number);
    // Joining files that lack a final line break puts a header behind residues.
    const std::size_t header = text.find('>');
    for (const char letter : text.substr(0, header))
      addResidue(letter, line);
    if (header != std::string_view::npos)
      startRecord(text.substr(header + 1), line);
  }

  Sequences finish() {
    if (headerLine_ == 0)
      current_.name = std::filesystem::path(path_).stem();
    endRecord();
    if (sequences_.empty())
      throw Error("{} holds no sequence", path_);
    return std::move(sequences_);
  }

private:
  void addResidue(char letter, const Line& line) {
    // Position numbers, spacing, and the gaps of an earlier alignment.
    constexpr std::string_view ignored = "0123456789 \t\f\v-.";
    if (std::isalpha(static_cast<unsigned char>(letter)) != 0 || letter == '*')
      current_.residues += static_cast<char>(std::toupper(letter));
    else if (ignored.find(letter) == std::string_view::npos)
      throw Error("{}:{}: {} is not a residue (a sequence's name starts with '>')", path_,
                  line.number,
                  std::isgraph(static_cast<unsigned char>(letter)) != 0
                      ? fmt::format("'{}'", letter)
                      : fmt::format("the byte {:#04x}", static_cast<unsigned char>(letter)));
  }

  void startRecord(std::string_view header, const Line& line) {
    if (headerLine_ == 0 && !current_.residues.empty())
      throw Error("{}:{}: the text above this first name belongs to no sequence; give it a name "
                  "with '>', or start its lines with ';'",
                  path_, line.number);
    endRecord();
    const std::vector<std::string> words = splitWords(header, " \t\x01");
    current_.name = words.empty() ? fmt::format("line{}", line.number) : words.front();
    headerLine_ = line.number;
  }

  void endRecord() {
    if (current_.residues.ends_with('*')) // It marks the end of a protein.
      current_.residues.pop_back();
    if (current_.residues.size() > longestSequence)
      throw Error("{}: '{}' has {} residues, more than the limit of {}", path_, current_.name,
                  current_.residues.size(), longestSequence);
    if (!current_.residues.empty())
      sequences_.push_back(std::exchange(current_, {}));
    else if (headerLine_ != 0)
      fmt::print(stderr, "note: {}:{}: skipped '{}', which is empty\n", path_, headerLine_,
                 current_.name);
  }

  const std::string& path_;
  Sequences sequences_;
  Sequence current_;
  std::size_t headerLine_ = 0; ///< That of `current_`; 0 before the first header.
};

} // namespace

Sequences readFasta(const std::string& path) {
  std::string bytes = readFile(path);
  if (bytes.starts_with("\x1F\x8B"))
    bytes = gunzip(bytes, path);
  FastaReader reader(path);
  for (const Line& line : splitLines(bytes, path))
    reader.read(line);
  return reader.finish();
}

} // namespace mppasim::apps::align
