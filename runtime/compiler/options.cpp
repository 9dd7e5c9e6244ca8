#include "runtime/compiler/options.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <optional>
#include <span>

namespace mppasim::compiler {
namespace {

bool separatesWords(char c) { return std::string_view(" \t\r\n\v\f").find(c) != std::string::npos; }

/// Double quotes group anywhere. Single quotes do so only at the start of a word, which leaves
/// `-DLETTER='a'` a character. A backslash is literal except before a double quote or a space.
std::vector<std::string> splitWords(std::string_view text) {
  std::vector<std::string> words;
  bool inWord = false;
  char quote = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (quote == 0 && separatesWords(c)) {
      inWord = false;
      continue;
    }
    const bool startsWord = !inWord;
    if (startsWord)
      words.emplace_back();
    inWord = true;

    const std::string_view pair = text.substr(i, 2);
    if (pair == "\\\"" || (pair == "\\ " && quote == 0))
      words.back() += text[++i];
    else if (c == quote)
      quote = 0;
    else if (quote == 0 && (c == '"' || (c == '\'' && startsWord)))
      quote = c;
    else
      words.back() += c;
  }
  if (quote != 0)
    throw OptionError(fmt::format("the closing quote is missing after '{}'", words.back()));
  return words;
}

template <char letter>
void changeMacro(Options& options, const std::string& text) {
  const char first = text.front();
  if (first != '_' && (first < 'a' || first > 'z') && (first < 'A' || first > 'Z'))
    throw OptionError(fmt::format("option '-{}' needs a macro name, not '{}'", letter, text));
  options.macroFlags.push_back(fmt::format("-{}{}", letter, text));
}

void addIncludeFolder(Options& options, const std::string& folder) {
  options.includeFolders.push_back(folder);
}

constexpr std::pair<std::string_view, unsigned> standards[] = {
    {"CL1.0", 100}, {"CL1.1", 110}, {"CL1.2", 120},    {"CL2.0", 200},
    {"CL3.0", 300}, {"CLC++", 200}, {"CLC++1.0", 200}, {"CLC++2021", 300}};

void chooseStandard(Options& options, const std::string& name) {
  options.standard = name;
  if (options.openClCVersion() == 0)
    throw OptionError(fmt::format("option '-cl-std={}' is not supported: use CL1.0, CL1.1, CL1.2, "
                                  "CL2.0, CL3.0, CLC++ or CLC++2021",
                                  name));
}

void passToFrontend(Options& options, const std::string& flag) {
  options.frontendFlags.push_back(flag);
}

/// For a freedom that the device doesn't use, and for what it always does.
void acceptOnly(Options& /*options*/, const std::string& /*flag*/) {}

template <bool Options::* member, bool value>
void setSwitch(Options& options, const std::string& /*flag*/) {
  options.*member = value;
}

enum class OptionForm : std::uint8_t { Flag, Family, Joined, JoinedOrSeparate };

struct OptionSpec {
  std::string_view name;
  std::optional<Stage> onlyAt;
  void (*apply)(Options&, const std::string&); ///< Gets the value, or a flag's own name.
  OptionForm form = OptionForm::Flag;

  [[nodiscard]] bool matches(std::string_view word) const {
    return form == OptionForm::Flag ? word == name : word.starts_with(name);
  }
};

constexpr std::optional<Stage> anyStage;

constexpr auto optionTable = std::to_array<OptionSpec>({
    {"-D", Stage::Compile, changeMacro<'D'>, OptionForm::JoinedOrSeparate},
    {"-U", Stage::Compile, changeMacro<'U'>, OptionForm::JoinedOrSeparate},
    {"-I", Stage::Compile, addIncludeFolder, OptionForm::JoinedOrSeparate},
    {"-cl-std=", Stage::Compile, chooseStandard, OptionForm::Joined},
    {"-w", Stage::Compile, passToFrontend},
    {"-Werror", Stage::Compile, passToFrontend},
    {"-g", Stage::Compile, acceptOnly},
    {"-cl-kernel-arg-info", Stage::Compile, acceptOnly},
    {"-cl-opt-disable", Stage::Compile, setSwitch<&Options::optimize, false>},
    {"-cl-single-precision-constant", Stage::Compile, passToFrontend},
    {"-cl-fp32-correctly-rounded-divide-sqrt", Stage::Compile, passToFrontend},
    {"-cl-mad-enable", Stage::Compile, passToFrontend},
    {"-cl-strict-aliasing", Stage::Compile, acceptOnly},
    {"-cl-uniform-work-group-size", Stage::Compile, passToFrontend},
    {"-cl-denorms-are-zero", anyStage, acceptOnly},
    {"-cl-no-subgroup-ifp", anyStage, acceptOnly},
    {"-cl-no-signed-zeros", anyStage, passToFrontend},
    {"-cl-unsafe-math-optimizations", anyStage, passToFrontend},
    {"-cl-finite-math-only", anyStage, passToFrontend},
    {"-cl-fast-relaxed-math", anyStage, passToFrontend},
    // Some versions of the specification spell the linker's option in this way.
    {"-cl-no-signed-zeroes", Stage::Link, acceptOnly},
    {"-create-library", Stage::Link, setSwitch<&Options::createLibrary, true>},
    {"-enable-link-options", Stage::Link, setSwitch<&Options::enableLinkOptions, true>},
});

template <const char* flag>
void passWithValue(Options& options, const std::string& value) {
  options.frontendFlags.push_back(flag + value);
}

constexpr char includeFlag[] = "-include";
constexpr char systemFolderFlag[] = "-isystem";
constexpr char contractionFlag[] = "-ffp-contract=";

/// The first match counts. Flags that only concern warnings, debuggers or machine code have no use.
constexpr auto nativeOptionTable = std::to_array<OptionSpec>({
    {"-D", anyStage, changeMacro<'D'>, OptionForm::JoinedOrSeparate},
    {"-U", anyStage, changeMacro<'U'>, OptionForm::JoinedOrSeparate},
    {"-I", anyStage, addIncludeFolder, OptionForm::JoinedOrSeparate},
    {includeFlag, anyStage, passWithValue<includeFlag>, OptionForm::JoinedOrSeparate},
    {systemFolderFlag, anyStage, passWithValue<systemFolderFlag>, OptionForm::JoinedOrSeparate},
    {contractionFlag, anyStage, passWithValue<contractionFlag>, OptionForm::Joined},
    {"-std=", anyStage, [](Options& options, const std::string& name) { options.standard = name; },
     OptionForm::Joined},
    {"-w", anyStage, passToFrontend},
    {"-fwrapv", anyStage, passToFrontend},
    {"-fshort-enums", anyStage, passToFrontend},
    {"-ffast-math", anyStage, passToFrontend},
    {"-Ofast", anyStage,
     [](Options& options, const std::string&) { passToFrontend(options, "-ffast-math"); }},
    {"-funsigned-char", anyStage,
     [](Options& options, const std::string&) { passToFrontend(options, "-fno-signed-char"); }},
    // Makefiles pass this for code that has no directives, so only a directive is an error.
    {"-fopenmp", anyStage,
     [](Options& options, const std::string&) {
       passToFrontend(options, "-Werror=source-uses-openmp");
     }},
    {"-f", anyStage, acceptOnly, OptionForm::Family},
    {"-g", anyStage, acceptOnly, OptionForm::Family},
    {"-m", anyStage, acceptOnly, OptionForm::Family},
    {"-O", anyStage, acceptOnly, OptionForm::Family},
    {"-p", anyStage, acceptOnly, OptionForm::Family},
    {"-W", anyStage, acceptOnly, OptionForm::Family},
    {"-save-temps", anyStage, acceptOnly, OptionForm::Family},
});

/// How many of the words, from the first on, make an option of another vendor's or of C compilers
/// that can't change what a correct program does. 0 if they don't.
std::size_t harmlessWords(std::span<const std::string> words) {
  const std::string_view word = words.front();
  const auto isOneOf = [&](std::initializer_list<std::string_view> names) {
    return std::ranges::find(names, word) != names.end();
  };
  if (isOneOf({"-cl-nv-arch", "-cl-nv-maxrregcount", "-cl-nv-opt-level"}) && words.size() > 1 &&
      !words[1].starts_with('-'))
    return 2;
  const auto families = {"-W", "-cl-nv-", "-cl-intel-", "-fbin-", "-fno-bin-", "-save-temps"};
  return word != "-Werror" &&
                 (isOneOf(
                      {"-O", "-O0", "-O1", "-O2", "-O3", "-O4", "-O5", "-Os", "-Oz", "-Ofast"}) ||
                  std::ranges::any_of(families, [&](auto* it) { return word.starts_with(it); }))
             ? 1
             : 0;
}

const OptionSpec& findOption(std::span<const OptionSpec> table, std::string_view word,
                             Stage stage) {
  for (const OptionSpec& spec : table) {
    if (!spec.matches(word))
      continue;
    if (spec.onlyAt.value_or(stage) != stage)
      throw OptionError(fmt::format("option '{}' is only for {}", word,
                                    stage == Stage::Link ? "compiling" : "linking"));
    return spec;
  }
  throw OptionError(fmt::format("unknown option '{}'", word));
}

/// Applies the option that the words start with, and gives how many of them it has.
std::size_t applyOption(Options& options, std::span<const OptionSpec> table,
                        std::span<const std::string> words, Stage stage) {
  const OptionSpec& spec = findOption(table, words.front(), stage);
  const std::string joined =
      words.front().substr(spec.form < OptionForm::Joined ? 0 : spec.name.size());
  const bool isSeparate =
      joined.empty() && spec.form == OptionForm::JoinedOrSeparate && words.size() > 1;
  const std::string& value = isSeparate ? words[1] : joined;
  if (value.empty())
    throw OptionError(fmt::format("option '{}' needs a value", spec.name));
  spec.apply(options, value);
  return isSeparate ? 2 : 1;
}

} // namespace

unsigned Options::openClCVersion() const {
  for (const auto& [name, version] : standards)
    if (name == standard)
      return version;
  return 0;
}

Options parseNativeOptions(std::span<const std::string> words) {
  Options options{.standard = ""};
  while (!words.empty())
    words = words.subspan(applyOption(options, nativeOptionTable, words, Stage::Compile));
  return options;
}

Options parseOptions(std::string_view text, Stage stage) {
  if (text.find('\0') != std::string_view::npos)
    throw OptionError("the options hold a NUL character");

  Options options;
  const std::vector<std::string> all = splitWords(text);
  for (std::span words = all; !words.empty();) {
    const std::size_t ignored = harmlessWords(words);
    if (ignored != 0)
      options.notes += fmt::format("note: option '{}' is ignored on this device\n", words.front());
    words = words.subspan(ignored != 0 ? ignored : applyOption(options, optionTable, words, stage));
  }
  if (options.enableLinkOptions && !options.createLibrary)
    throw OptionError("option '-enable-link-options' needs '-create-library'");
  return options;
}

} // namespace mppasim::compiler
