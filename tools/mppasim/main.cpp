#include "tools/mppasim/subcommands.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <system_error>

namespace mppasim::tools {
namespace {

struct Subcommand {
  std::string name;
  std::string summary;
  Ending (*main)(CommandLine&);
};

void printHelp(std::FILE* stream, std::span<const Subcommand> subcommands) {
  fmt::print(stream, "Runs OpenCL programs on a simulated MPPA-style many-core.\n"
                     "Usage: mppasim SUBCOMMAND [OPTIONS]\n"
                     "       mppasim --version\n\nSubcommands:\n");
  for (const Subcommand& subcommand : subcommands)
    fmt::print(stream, "  {:10}{}\n", subcommand.name, subcommand.summary);
  fmt::print(stream, "\nFor its options, run mppasim SUBCOMMAND --help\n");
}

Ending dispatch(std::span<char* const> words) {
  const std::array subcommands{
#define SUBCOMMAND(name, summary) Subcommand{#name, summary, name##Main},
#include "tools/mppasim/subcommands.def"
#undef SUBCOMMAND
  };
  if (words.empty()) {
    printHelp(stderr, subcommands);
    return {failureStatus};
  }

  const std::string_view first = words[0];
  if (first == "-h" || first == "--help") {
    printHelp(stdout, subcommands);
    return {};
  }
  if (first == "--version") {
    fmt::print("mppasim " MPPASIM_VERSION "\n");
    return {};
  }
  const auto* chosen = std::ranges::find(subcommands, first, &Subcommand::name);
  if (chosen == subcommands.end())
    throw std::runtime_error(fmt::format("unknown subcommand '{}'; see mppasim --help", first));
  CommandLine line("mppasim " + chosen->name, chosen->summary, words.subspan(1));
  return chosen->main(line);
}

} // namespace
} // namespace mppasim::tools

int main(int argc, char** argv) {
  using namespace mppasim::tools;
  try {
    const Ending ending = dispatch({argv + std::min(argc, 1), argv + argc});
    if (std::fflush(stdout) != 0)
      throw std::system_error(errno, std::generic_category(), "standard output");
    endLikewise(ending);
  } catch (const UsageExit& usage) {
    return usage.status;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "mppasim: %s\n", error.what());
    const auto* failedStart = dynamic_cast<const StartError*>(&error);
    return failedStart != nullptr ? failedStart->exitStatus : failureStatus;
  }
}
