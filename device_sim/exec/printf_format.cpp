#include "device_sim/exec/printf_format.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <clocale>
#include <cstdio>
#include <cstring>

namespace mppasim::exec {
namespace {

/// The largest width or precision, so that a short format can't ask for gigabytes.
constexpr int maxPrintfField = 4096;

/// One `%[flags][width][.precision][vector][length]letter`.
struct PrintfConversion {
  std::string flags;
  int width = 0;
  int precision = -1; ///< Negative if there is none.
  unsigned elements = 1;
  unsigned lengthBytes = 0; ///< 0 without a length modifier.
  char letter = 0;
};

/// Makes this thread print a decimal point, whatever locale the host program has chosen.
class ScopedCLocale {
public:
  ScopedCLocale() : previous_(uselocale(cLocale())) {}
  ~ScopedCLocale() { uselocale(previous_); }
  ScopedCLocale(const ScopedCLocale&) = delete;
  ScopedCLocale& operator=(const ScopedCLocale&) = delete;

private:
  static locale_t cLocale() {
    static locale_t locale = newlocale(LC_ALL_MASK, "C", nullptr);
    return locale;
  }

  locale_t previous_;
};

bool isOneOf(char letter, std::string_view letters) {
  return letters.find(letter) != std::string_view::npos;
}

template <typename T>
T printfElementAs(const PrintfArgument& argument, unsigned index) {
  T value{};
  std::memcpy(&value, &argument.bytes[std::size_t{index} * argument.elementSize],
              argument.elementSize);
  return value;
}

/// The low `bytes` of `bits`, extended to 64 bits.
std::uint64_t extendLowBytes(std::uint64_t bits, unsigned bytes, bool isSigned) {
  const unsigned spare = 64 - 8 * bytes;
  return isSigned ? static_cast<std::int64_t>(bits << spare) >> spare : bits << spare >> spare;
}

class PrintfFormatter {
public:
  PrintfFormatter(std::string_view format, std::span<const PrintfArgument> arguments,
                  const StringReader& readString)
      : format_(format), arguments_(arguments), readString_(readString) {}

  std::optional<std::string> run() {
    while (!format_.empty()) {
      if (take("%%")) {
        text_ += '%';
      } else if (take("%")) {
        const auto conversion = parseConversion();
        if (!conversion || !convert(*conversion))
          return std::nullopt;
      } else {
        const std::string_view literal = format_.substr(0, format_.find('%'));
        text_ += literal;
        format_.remove_prefix(literal.size());
      }
    }
    return std::move(text_);
  }

private:
  bool take(std::string_view prefix) {
    if (!format_.starts_with(prefix))
      return false;
    format_.remove_prefix(prefix.size());
    return true;
  }

  std::string_view takeAllOf(std::string_view letters) {
    const std::string_view run = format_.substr(0, format_.find_first_not_of(letters));
    format_.remove_prefix(run.size());
    return run;
  }

  /// No digits at all are 0.
  std::optional<int> takeNumber() {
    const std::string_view digits = takeAllOf("0123456789");
    int number = 0;
    const auto parsed = std::from_chars(digits.data(), digits.data() + digits.size(), number);
    if (parsed.ec == std::errc::result_out_of_range)
      return std::nullopt;
    return number;
  }

  /// The next argument, if it has this many elements of this kind.
  const PrintfArgument* takeArgument(unsigned elements, bool isFloat) {
    if (arguments_.empty())
      return nullptr;
    const PrintfArgument& argument = arguments_.front();
    arguments_ = arguments_.subspan(1);

    const std::size_t size = argument.elementSize;
    const bool isKnownSize = size == 2 || size == 4 || size == 8 || (!isFloat && size == 1);
    const bool fits = argument.bytes.size() == elements * size ||
                      (elements == 3 && argument.bytes.size() == 4 * size);
    return argument.isFloat == isFloat && isKnownSize && fits ? &argument : nullptr;
  }

  /// A width or precision, as digits or as `*`.
  std::optional<int> takeField() {
    std::optional<int> field;
    if (!take("*"))
      field = takeNumber();
    else if (const PrintfArgument* argument = takeArgument(1, false))
      field = static_cast<int>(printfElementAs<std::uint64_t>(*argument, 0));
    if (field && (*field > maxPrintfField || *field < -maxPrintfField))
      return std::nullopt;
    return field;
  }

  unsigned takeLengthBytes() {
    if (take("hh"))
      return 1;
    if (take("hl"))
      return 4;
    if (take("h"))
      return 2;
    // OpenCL reserves all but `l`, yet programs use C's spellings for long and size_t.
    return take("ll") || take("l") || take("z") ? 8 : 0;
  }

  std::optional<PrintfConversion> parseConversion() {
    PrintfConversion conversion;
    conversion.flags = takeAllOf("-+ #0");
    const std::optional<int> width = takeField();
    const std::optional<int> precision = take(".") ? takeField() : -1;
    if (!width || !precision)
      return std::nullopt;
    conversion.width = *width;
    conversion.precision = *precision;

    if (take("v")) {
      constexpr std::array vectorWidths{2, 3, 4, 8, 16};
      const int elements = takeNumber().value_or(0);
      if (std::ranges::count(vectorWidths, elements) == 0)
        return std::nullopt;
      conversion.elements = elements;
    }
    conversion.lengthBytes = takeLengthBytes();
    if (format_.empty() || (conversion.lengthBytes == 4 && conversion.elements == 1))
      return std::nullopt;
    conversion.letter = format_.front();
    format_.remove_prefix(1);
    return conversion;
  }

  bool convert(const PrintfConversion& conversion) {
    const bool isFloat = isOneOf(conversion.letter, "aAeEfFgG");
    const PrintfArgument* argument = takeArgument(conversion.elements, isFloat);
    if (!argument)
      return false;
    if (!isFloat && !isOneOf(conversion.letter, "diouxX"))
      return conversion.elements == 1 && conversion.lengthBytes == 0 &&
             appendOther(conversion, printfElementAs<std::uint64_t>(*argument, 0));

    for (unsigned i = 0; i < conversion.elements; ++i) {
      if (i > 0)
        text_ += ',';
      if (isFloat)
        appendFloat(conversion, *argument, i);
      else
        appendInteger(conversion, *argument, i);
    }
    return true;
  }

  void appendFloat(const PrintfConversion& conversion, const PrintfArgument& argument,
                   unsigned index) {
    const double value =
        argument.elementSize == sizeof(_Float16) ? printfElementAs<_Float16>(argument, index)
        : argument.elementSize == sizeof(float)  ? printfElementAs<float>(argument, index)
                                                 : printfElementAs<double>(argument, index);
    appendWithC(conversion, {conversion.letter}, value);
  }

  void appendInteger(const PrintfConversion& conversion, const PrintfArgument& argument,
                     unsigned index) {
    const unsigned usualBytes = conversion.elements == 1 ? sizeof(int) : argument.elementSize;
    const unsigned bytes = conversion.lengthBytes != 0 ? conversion.lengthBytes : usualBytes;
    const unsigned long long value =
        extendLowBytes(printfElementAs<std::uint64_t>(argument, index),
                       std::min(bytes, argument.elementSize), isOneOf(conversion.letter, "di"));
    appendWithC(conversion, {'l', 'l', conversion.letter}, value);
  }

  bool appendOther(PrintfConversion conversion, std::uint64_t value) {
    if (conversion.letter == 's') {
      const std::optional<std::string> string = readString_(value);
      if (string)
        appendWithC(conversion, "s", string->c_str());
      return string.has_value();
    }
    conversion.precision = -1;
    if (conversion.letter == 'c')
      appendWithC(conversion, "c", static_cast<int>(value));
    else if (conversion.letter == 'p')
      appendPointer(conversion, value);
    return isOneOf(conversion.letter, "cp");
  }

  // C's own %p prints "(nil)" on some hosts.
  void appendPointer(const PrintfConversion& conversion, std::uint64_t address) {
    std::array<char, sizeof "0x" + 2 * sizeof address> digits{"0x"};
    std::to_chars(&digits[2], &digits.back(), address, 16);
    appendWithC(conversion, "s", digits.data());
  }

  /// `type` is C's length modifier and conversion letter for `value`.
  template <typename T>
  void appendWithC(const PrintfConversion& conversion, const std::string& type, T value) {
    const std::string format = '%' + conversion.flags + "*.*" + type;
    const auto print = [&](char* to, std::size_t room) {
      return std::snprintf(to, room, format.c_str(), conversion.width, conversion.precision, value);
    };
    const std::size_t length = std::max(print(nullptr, 0), 0);
    text_.resize(text_.size() + length);
    print(&text_[text_.size() - length], length + 1);
  }

  std::string_view format_;
  std::span<const PrintfArgument> arguments_;
  const StringReader& readString_;
  std::string text_;
};

} // namespace

std::optional<std::string> formatPrintf(std::string_view format,
                                        std::span<const PrintfArgument> arguments,
                                        const StringReader& readString) {
  const ScopedCLocale locale;
  return PrintfFormatter(format, arguments, readString).run();
}

} // namespace mppasim::exec
