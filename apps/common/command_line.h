// The part of CLI11 that the apps use. Its header is slow to compile, so only one file includes it.
#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

namespace CLI { // NOLINT(readability-identifier-naming)
class App;
class Option;
} // namespace CLI

namespace mppasim::apps {

class Option {
public:
  explicit Option(CLI::Option* option) : option_(option) {}

  Option required();
  Option excludes(Option other);

private:
  CLI::Option* option_;
};

/// A program or a subcommand. Each option is bound to a variable that holds its default.
class Command {
public:
  explicit Command(CLI::App* app) : app_(app) {}

  Command subcommand(const std::string& name, const std::string& help);
  /// Sets what runs after parsing, if this command was chosen.
  void action(std::function<void()> function);
  void footer(const std::string& text);

  Option flag(const std::string& names, bool& value, const std::string& help);
  Option text(const std::string& names, std::string& value, const std::string& help);
  Option file(const std::string& names, std::string& path, const std::string& help);
  Option files(const std::string& names, std::vector<std::string>& paths, const std::string& help);
  Option choice(const std::string& names, std::string& value,
                const std::vector<std::string>& choices, const std::string& help);
  /// Takes binary suffixes, as in `64k` or `4MiB`.
  Option count(const std::string& names, std::size_t& value, std::size_t least, std::size_t most,
               const std::string& help);
  Option number(const std::string& names, double& value, double least, double most,
                const std::string& help);

private:
  CLI::App* app_;
};

/// Lets `define` add options and actions, parses the arguments, and reports any failure.
/// Returns the exit status: 0, 1 for a `Mismatch`, or 2 for any other failure.
int runApp(const char* name, const char* description, int argc, char** argv,
           const std::function<void(Command)>& define) noexcept;

/// The same, with options that live until the chosen action has run.
template <typename Options>
int runApp(const char* name, const char* description, int argc, char** argv,
           void (*define)(Command, Options&)) {
  Options options;
  return runApp(name, description, argc, argv, [&](Command command) { define(command, options); });
}

} // namespace mppasim::apps
