// write_manual MAN_TEMPLATE MAN_PAGE COMPLETION_TEMPLATE COMPLETION, for the build.
#include "tools/mppasim/manual/manual.h"
#include "tools/mppasim/subcommands.h"

#include <cstdio>
#include <fstream>

namespace mppasim::tools {
namespace {

/// Copies the template, with `text` for the line that ends in "GENERATED".
void fillTemplate(const char* from, const char* to, const std::string& text) {
  std::ifstream input(from);
  std::ofstream output(to);
  for (std::string line; std::getline(input, line);)
    output << (line.ends_with("GENERATED") ? text : line + '\n');
  if (!input.eof() || !output.flush())
    throw std::runtime_error(std::string("can't make ") + to + " from " + from);
}

} // namespace
} // namespace mppasim::tools

int main(int argc, char** argv) try {
  using namespace mppasim::tools;
  if (argc != 5)
    throw std::runtime_error("expected two templates, each followed by its output");
  const std::vector<Usage> subcommands{
#define SUBCOMMAND(name, summary) CommandLine::usageOf(#name, summary, name##Main),
#include "tools/mppasim/subcommands.def"
#undef SUBCOMMAND
  };
  fillTemplate(argv[1], argv[2], manSections(subcommands));
  fillTemplate(argv[3], argv[4], completionTables(subcommands));
} catch (const std::exception& error) {
  std::fprintf(stderr, "write_manual: %s\n", error.what());
  return 1;
}
