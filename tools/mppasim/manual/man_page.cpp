#include "device_sim/config/device_file.h"
#include "device_sim/config/settings.h"
#include "device_sim/support/text.h"
#include "tools/mppasim/manual/manual.h"

#include <fmt/ranges.h>

namespace mppasim::tools {
namespace {

/// Text that roff takes for no request, and whose hyphens and quotes can be pasted into a shell.
std::string roff(std::string_view text) {
  std::string escaped(text);
  for (const auto& [from, to] :
       {std::pair("\\", "\\e"), {"-", "\\-"}, {"'", "\\(aq"}, {"\n", "\n\\&"}})
    escaped = replaced(escaped, from, to);
  return "\\&" + escaped;
}

std::string bold(std::string_view text) { return "\\fB" + roff(text) + "\\fR"; }

std::string item(std::string_view term, std::string_view meaning) {
  return fmt::format(".TP\n{}\n{}\n", term, roff(meaning));
}

std::string termOf(const Usage::Argument& argument) {
  std::vector<std::string> words;
  if (!argument.flags.empty())
    words.push_back(bold(fmt::to_string(fmt::join(argument.flags, ", "))));
  if (!argument.valueName.empty())
    words.push_back("\\fI" + roff(argument.valueName) + "\\fR");
  return fmt::to_string(fmt::join(words, " "));
}

std::string synopsisOf(const Usage& usage) {
  std::string text = bold("mppasim " + usage.name) + " [\\fIOPTIONS\\fR]";
  for (const Usage::Argument& argument : usage.arguments)
    if (argument.isRequired)
      text += ' ' + termOf(argument);
    else if (argument.flags.empty())
      text += " [" + termOf(argument) + ']';
  return usage.takesProgram ? text + " \\-\\- \\fICOMMAND\\fR..." : text;
}

} // namespace

std::string manSections(std::span<const Usage> subcommands) {
  std::string text = ".SH SUBCOMMANDS\n";
  for (const Usage& usage : subcommands) {
    text +=
        fmt::format(".SS {}\n{}\n.PP\n{}.\n", usage.name, synopsisOf(usage), roff(usage.summary));
    for (const Usage::Argument& argument : usage.arguments)
      text += item(termOf(argument), argument.help);
    for (const std::string& note : usage.notes)
      text += ".PP\n" + roff(note) + '\n';
  }

  text += ".SH PRESETS\n";
  for (const std::string_view name : config::presetNames())
    text += item(bold(name), config::presetDevice(name).description);

  text +=
      ".SH ENVIRONMENT\nAn option overrides its variable. The variables also work for a program "
      "that is started directly.\n";
  for (const config::Option& option : config::allOptions())
    if (!option.flag.empty())
      text += item(bold(option.variable), fmt::format("As {}: {}", option.flag, option.help));
  return text;
}

} // namespace mppasim::tools
