// A subcommand's arguments. Only this class's own file pays for compiling the parser.
#pragma once

#include "device_sim/config/settings.h"
#include "tools/mppasim/cli/usage.h"

#include <filesystem>
#include <functional>
#include <initializer_list>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace mppasim::tools {

/// The exit status when mppasim itself fails, or is used wrongly.
constexpr int failureStatus = 2;

/// The parser has printed the help or its complaint, and the process should end.
struct UsageExit {
  int status;
};

/// The variables given to its functions must live until `parse` fills them.
class CommandLine {
public:
  /// A list takes an option that may be repeated, or all remaining positional words.
  using Variable = std::variant<std::string*, std::filesystem::path*, unsigned*,
                                std::optional<double>*, std::vector<std::string>*>;
  enum class Need { Optional, Required };

  /// `name` is what the user typed to get here, such as "mppasim run", and `words` is the rest.
  CommandLine(const std::string& name, const std::string& summary, std::span<char* const> words);
  ~CommandLine();
  CommandLine(const CommandLine&) = delete;
  CommandLine& operator=(const CommandLine&) = delete;

  /// `names` is like "-o,--output".
  void option(const std::string& names, const std::string& valueName, Variable value,
              const std::string& help, Need need = Need::Optional);
  void flag(const std::string& names, bool* isGiven, const std::string& help);
  void positional(const std::string& name, Variable value, const std::string& help,
                  Need need = Need::Required);
  /// The options of `config::allOptions`, but for those in `omitted`.
  void settings(config::Flags* flags, std::initializer_list<std::string_view> omitted = {});
  /// One of them.
  void setting(config::Flags* flags, std::string_view flag);
  /// The program to run, with its arguments, which follows the options.
  void program(std::vector<std::string>* command);
  /// Takes all words after `flag`, whatever they look like.
  void rest(const std::string& flag, std::vector<std::string>* words, const std::string& help);
  /// Adds a paragraph to the end of the help.
  void note(const std::string& text);

  /// Throws UsageExit or std::runtime_error.
  void parse();
  /// As they were typed.
  [[nodiscard]] std::span<char* const> words() const { return words_; }

  /// Runs a subcommand's `main` only as far as its call of `parse`, to learn what it declares.
  static Usage usageOf(const std::string& name, const std::string& summary,
                       const std::function<void(CommandLine&)>& main);

private:
  struct Parser;
  std::unique_ptr<Parser> parser_;
  std::span<char* const> words_;
  std::vector<std::string>* command_ = nullptr;
  std::size_t restSize_ = 0;   ///< The last words, which `rest` has taken.
  std::optional<Usage> usage_; ///< Only for `usageOf`.
};

} // namespace mppasim::tools
