#include "tools/mppasim/cli/command_line.h"

#include <CLI/CLI.hpp>

#include <algorithm>

namespace mppasim::tools {

struct CommandLine::Parser : CLI::App {
  using App::App;

  CLI::Option* add(const std::string& names, Variable value, const std::string& help, Need need) {
    return std::visit([&](auto* variable) { return add_option(names, *variable, help); }, value)
        ->required(need == Need::Required);
  }
};

CommandLine::CommandLine(const std::string& name, const std::string& summary,
                         std::span<char* const> words)
    : parser_(std::make_unique<Parser>(summary, name)), words_(words) {
  parser_->get_formatter()->column_width(34);
}

CommandLine::~CommandLine() = default;

void CommandLine::option(const std::string& names, const std::string& valueName, Variable value,
                         const std::string& help, Need need) {
  CLI::Option& added = *parser_->add(names, value, help, need)->type_name(valueName);
  // Each use takes one word, so that the next may be a positional one.
  if (std::holds_alternative<std::vector<std::string>*>(value))
    added.allow_extra_args(false)->expected(1)->take_all();
}

void CommandLine::flag(const std::string& names, bool* isGiven, const std::string& help) {
  parser_->add_flag_callback(names, [isGiven] { *isGiven = true; }, help);
}

void CommandLine::positional(const std::string& name, Variable value, const std::string& help,
                             Need need) {
  parser_->add(name, value, help, need)->type_name("");
}

void CommandLine::rest(const std::string& flag, std::vector<std::string>* words,
                       const std::string& help) {
  parser_->add_flag(flag, help);
  if (const auto found = std::ranges::find(words_, flag); found != words_.end())
    words->assign(found + 1, words_.end());
  restSize_ = words->size();
}

void CommandLine::settings(config::Flags* flags, std::initializer_list<std::string_view> omitted) {
  for (const config::Option& option : config::allOptions())
    if (!option.flag.empty() && !option.isForCheck && std::ranges::count(omitted, option.flag) == 0)
      setting(flags, option.flag);
}

void CommandLine::setting(config::Flags* flags, std::string_view flag) {
  const std::vector<config::Option> options = config::allOptions();
  const config::Option& option = *std::ranges::find(options, flag, &config::Option::flag);
  const std::string help = std::string(option.help) + " [" + option.variable + ']';
  const auto store = [flags, key = option.flag](const std::string& value) {
    (*flags)[key].push_back(value);
  };
  if (option.valueName.empty())
    parser_->add_flag_callback(std::string(flag), [store] { store("1"); }, help);
  else
    parser_->add_option(std::string(flag), CLI::callback_t(), help)
        ->type_name(std::string(option.valueName))
        ->take_all()
        ->each(store);
}

void CommandLine::program(std::vector<std::string>* command) {
  command_ = command;
  parser_->prefix_command();
  if (usage_) {
    usage_->takesProgram = true;
    return;
  }
  note("The program and its arguments follow the options:\n  " + parser_->get_name() +
       " [OPTIONS] -- COMMAND...");
}

void CommandLine::note(const std::string& text) {
  if (usage_)
    usage_->notes.push_back(text);
  const std::string earlier = parser_->get_footer();
  parser_->footer(earlier.empty() ? text : earlier + "\n\n" + text);
}

void CommandLine::parse() {
  if (usage_)
    throw UsageExit{0};
  // CLI11 would give the program's words a meaning of its own, so it sees none after "--".
  const auto separator = command_ != nullptr
                             ? std::ranges::find(words_, std::string_view("--"))
                             : words_.end() - static_cast<std::ptrdiff_t>(restSize_);
  try {
    parser_->parse(std::vector<std::string>(std::reverse_iterator(separator), words_.rend()));
  } catch (const CLI::ParseError& error) {
    throw UsageExit{parser_->exit(error) == 0 ? 0 : failureStatus};
  }
  if (command_ == nullptr)
    return;

  // Without a "--" before it, the program starts at the first word that is no option.
  const std::string& name = parser_->get_name();
  if (const std::vector<std::string> rest = parser_->remaining(); !rest.empty()) {
    if (rest[0].starts_with('-'))
      throw std::runtime_error("unknown option '" + rest[0] + "'; see " + name + " --help");
    command_->assign(separator - std::ssize(rest), words_.end());
  } else if (separator != words_.end()) {
    command_->assign(separator + 1, words_.end());
  }
  if (command_->empty())
    throw std::runtime_error("no command to run; use " + name + " [OPTIONS] -- COMMAND...");
}

Usage CommandLine::usageOf(const std::string& name, const std::string& summary,
                           const std::function<void(CommandLine&)>& main) {
  CommandLine line("mppasim " + name, summary, {});
  Usage& usage = line.usage_.emplace(Usage{name, summary});
  line.parser_->set_help_flag();
  try {
    main(line);
  } catch (const UsageExit&) {
    for (const CLI::Option* option : line.parser_->get_options()) {
      Usage::Argument argument{{}, {}, option->get_description(), option->get_required()};
      for (const std::string& letter : option->get_snames())
        argument.flags.push_back('-' + letter);
      for (const std::string& word : option->get_lnames())
        argument.flags.push_back("--" + word);
      if (argument.flags.empty())
        std::ranges::transform(option->get_name(true), std::back_inserter(argument.valueName),
                               [](unsigned char letter) { return std::toupper(letter); });
      else
        argument.valueName = option->get_type_name();
      usage.arguments.push_back(std::move(argument));
    }
    return usage;
  }
  throw std::logic_error(name + " doesn't parse its arguments");
}

} // namespace mppasim::tools
