#include "device_sim/config/device_file.h"

#include "device_sim/config/device_keys.h"
#include "device_sim/config/settings.h"
#include "device_sim/config/toml_entries.h"
#include "device_sim/support/files.h"
#include "device_sim/support/text.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <utility>

namespace mppasim::config {
namespace {

constexpr std::uint64_t deviceFormat = 1;
constexpr std::size_t largestDeviceFile = std::size_t{64} * 1024;
constexpr std::size_t longestDeviceText = 200;
/// The simulator keeps a few bytes for each page of a buffer.
constexpr std::uint64_t mostDevicePages = std::uint64_t{1} << 26;

struct Preset {
  std::string_view name;
  std::string_view text;
};

constexpr Preset presets[] = {
#include "presets.inc"
};

constexpr std::pair<std::string_view, std::string Device::*> textKeys[] = {
    {"name", &Device::name},
    {"description", &Device::description},
    {"validation", &Device::validation},
    {"reported_name", &Device::reportedName},
    {"vendor", &Device::vendor},
    {"macros", &Device::macros},
};

const Preset* findPreset(std::string_view name) {
  const Preset* preset = std::ranges::find(presets, lowerCase(trimmed(name)), &Preset::name);
  return preset == std::end(presets) ? nullptr : preset;
}

std::string presetAdvice(std::string_view name) {
  return fmt::format("the presets are {}{}", fmt::join(presetNames(), ", "),
                     didYouMean(lowerCase(name), presetNames()));
}

std::string readDeviceFile(const std::string& path) try {
  std::string text = openToRead(path).read(largestDeviceFile + 1);
  if (text.size() > largestDeviceFile)
    throw SettingsError(fmt::format("{}: a device file may have at most {}", path,
                                    formatQuantity(largestDeviceFile, Quantity::Size)));
  return text;
} catch (const std::system_error& error) {
  if (error.code() != std::errc::no_such_file_or_directory)
    throw SettingsError(error.what());
  throw SettingsError(
      fmt::format("'{}' is neither a device file nor a preset; {}", path, presetAdvice(path)));
}

std::string canonicalKey(std::string_view key) {
  std::string canonical = lowerCase(trimmed(key));
  std::ranges::replace(canonical, '-', '_');
  const DeviceKey* known = findDeviceKey(canonical);
  return known != nullptr ? std::string(known->path) : canonical;
}

std::string adviceOnKey(std::string_view key) {
  std::vector<std::string_view> known{"format", "base"};
  for (const auto& [name, member] : textKeys)
    known.push_back(name);
  // A key added at the end of a file lands in the last table.
  const std::string_view bare = key.substr(key.rfind('.') + 1);
  for (const DeviceKey& candidate : deviceKeys())
    if (candidate.table().empty())
      known.push_back(candidate.path);
  if (bare != key && std::ranges::count(known, bare) != 0)
    return fmt::format("; '{}' belongs above the first [table]", bare);

  for (const DeviceKey& candidate : deviceKeys())
    if (!candidate.table().empty())
      known.push_back(candidate.path);
  const std::string guess = didYouMean(key, known);
  return guess.empty() ? "; `mppasim devices mppa256` shows all keys" : guess;
}

/// Removes the entry for `key` from `entries`.
std::optional<TomlEntry> takeEntry(std::vector<TomlEntry>& entries, std::string_view key) {
  const auto found = std::ranges::find(entries, key, &TomlEntry::key);
  if (found == entries.end())
    return std::nullopt;
  TomlEntry entry = std::move(*found);
  entries.erase(found);
  return entry;
}

void checkFormat(const TomlEntry& entry, std::string_view path) {
  const std::optional<std::uint64_t> format = parseQuantity(entry.value, Quantity::Count);
  if (format > deviceFormat)
    throw SettingsError(fmt::format("{}:{}: format {} needs a newer mppasim; this one reads "
                                    "format {}",
                                    path, entry.line, *format, deviceFormat));
  if (format != deviceFormat)
    throw SettingsError(fmt::format("{}:{}: format must be {}, not '{}'", path, entry.line,
                                    deviceFormat, entry.value));
}

void canonicaliseKeys(std::vector<TomlEntry>& entries, std::string_view path) {
  std::map<std::string, unsigned> firstLines;
  for (TomlEntry& entry : entries) {
    entry.key = canonicalKey(entry.key);
    if (const auto [first, isNew] = firstLines.emplace(entry.key, entry.line); !isNew)
      throw SettingsError(fmt::format("{}:{}: {} was already set in line {}", path, entry.line,
                                      entry.key, first->second));
  }
}

/// Null unless `key` holds text.
std::string* textAt(Device& device, std::string_view key) {
  for (const auto& [name, member] : textKeys)
    if (key == name)
      return &(device.*member);
  return nullptr;
}

/// Setting it sets every price in [math], so it serves files that have no such table.
constexpr std::string_view everyMathPrice = "costs.math_function";
constexpr std::string_view memorySystemKey = "memory_system";
constexpr std::string_view dialectKey = "dialect";
/// The k1 dialect has no more than these, and OpenCL 1.2.
constexpr std::string_view k1Extensions =
    "all -cl_ext_cxx_for_opencl -cl_khr_fp16 -cl_khr_il_program -cl_khr_subgroups";
constexpr std::string_view powersOfTwo[] = {"page_size", "level2.block_size", "level3.block_size",
                                            "bandwidths.ddr_burst"};

constexpr std::string_view assignmentSeparators = ",; \t\r\n";

/// Values may hold spaces ("8 KiB"), so one ends only where the next "KEY=" starts.
std::size_t endOfValue(std::string_view text) {
  for (std::size_t equals = text.find('='); equals != std::string_view::npos;
       equals = text.find('=', equals + 1)) {
    const std::string_view before = text.substr(0, equals);
    const std::size_t gap = before.find_last_of(assignmentSeparators, before.find_last_not_of(' '));
    if (gap != std::string_view::npos)
      return gap;
  }
  return text.size();
}

std::string_view bareValue(std::string_view value) {
  value = trimmed(value.substr(0, value.find_last_not_of(assignmentSeparators) + 1));
  const bool quoted = value.size() >= 2 && value.front() == '"' && value.back() == '"';
  return quoted ? value.substr(1, value.size() - 2) : value;
}

} // namespace

std::vector<std::string_view> presetNames() {
  std::vector<std::string_view> names;
  for (const Preset& preset : presets)
    names.push_back(preset.name);
  return names;
}

DeviceFile::DeviceFile(Device device) : device_(std::move(device)) {}

DeviceFile DeviceFile::load(std::string_view presetOrPath) {
  if (const Preset* preset = findPreset(presetOrPath))
    return parse(preset->text, preset->name);
  return parse(readDeviceFile(std::string(presetOrPath)), presetOrPath);
}

DeviceFile DeviceFile::parse(std::string_view text, std::string_view path) {
  std::vector<TomlEntry> entries = readTomlEntries(text, path);
  if (entries.empty())
    throw SettingsError(fmt::format("{}: the file sets no key", path));
  canonicaliseKeys(entries, path);
  if (const std::optional<TomlEntry> format = takeEntry(entries, "format"))
    checkFormat(*format, path);

  const Preset* base = &presets[0];
  if (const std::optional<TomlEntry> entry = takeEntry(entries, "base")) {
    base = findPreset(entry->value);
    if (base == nullptr)
      throw SettingsError(fmt::format("{}:{}: base '{}' is not a preset; {}", path, entry->line,
                                      entry->value, presetAdvice(entry->value)));
  }

  // The default preset gives every key, and is the only one without a base.
  DeviceFile file = text == base->text ? DeviceFile(Device{}) : load(base->name);
  const std::string stem = std::filesystem::path(path).stem();
  const bool isUsable =
      !trimmed(stem).empty() && isOneLineOfText(stem) && stem.size() <= longestDeviceText;
  file.device_.name = isUsable ? stem : "unnamed";
  file.device_.description = fmt::format("Based on {}", base->name);
  file.device_.validation.clear();
  // These set other keys too, which the file's own values must then override.
  for (const std::string_view key : {everyMathPrice, memorySystemKey, dialectKey})
    if (std::optional<TomlEntry> entry = takeEntry(entries, key))
      entries.insert(entries.begin(), std::move(*entry));
  for (const TomlEntry& entry : entries) {
    const std::string place = fmt::format("{}:{}", path, entry.line);
    file.assign(entry.key, entry.value,
                {place, entry.comment.empty() ? "set in " + file.device_.name : entry.comment});
  }
  return file;
}

void DeviceFile::apply(std::string_view assignments, std::string_view origin) {
  while (assignments.find_first_not_of(assignmentSeparators) != std::string_view::npos) {
    assignments.remove_prefix(assignments.find_first_not_of(assignmentSeparators));
    const std::size_t equals = assignments.find('=');
    if (equals == std::string_view::npos)
      throw SettingsError(fmt::format("{}: expected KEY=VALUE, not '{}'", origin, assignments));
    const std::string key = canonicalKey(assignments.substr(0, equals));
    if (key == "format" || key == "base")
      throw SettingsError(fmt::format("{}: only a device file can give '{}'", origin, key));

    const std::string_view rest = assignments.substr(equals + 1);
    const std::size_t end = endOfValue(rest);
    assign(key, bareValue(rest.substr(0, end)),
           {std::string(origin), fmt::format("set by {}", origin)});
    // What was compared with hardware is no longer this chip.
    if (key != "boards" && key != "dispatch.group_on" && !key.starts_with("opencl.") &&
        textAt(device_, key) == nullptr)
      device_.validation.clear();
    assignments = rest.substr(end);
  }
}

void DeviceFile::assign(std::string_view key, std::string_view value, Source source) {
  const std::string subject = fmt::format("{}: {}", source.place, key);
  if (std::string* text = textAt(device_, key)) {
    if (key == "name" && trimmed(value).empty())
      throw SettingsError(fmt::format("{} must not be empty", subject));
    if (!isOneLineOfText(value) || value.size() > longestDeviceText)
      throw SettingsError(fmt::format("{} must be one line of UTF-8, of at most {} bytes", subject,
                                      longestDeviceText));
    *text = value;
    return;
  }

  const DeviceKey* known = findDeviceKey(key);
  if (known == nullptr)
    throw SettingsError(fmt::format("{}: unknown key '{}'{}", source.place, key, adviceOnKey(key)));
  const std::uint64_t number = known->bounds.parse(value, subject);
  if (std::ranges::count(powersOfTwo, key) != 0 && std::popcount(number) > 1)
    throw SettingsError(fmt::format("{} must be a power of two, not '{}'", subject, value));
  const bool changes = known->field.get(device_) != number;
  known->field.set(device_, number);
  if (changes)
    assignImplied(key, source);
  if (key == everyMathPrice)
    for (const DeviceKey& price : deviceKeys())
      if (price.table() == "math")
        assign(price.path, value, source);
  sources_.insert_or_assign(std::string(key), std::move(source));
}

void DeviceFile::assignImplied(std::string_view changed, const Source& source) {
  const auto assignUnlessGiven = [&](std::string_view key, std::string_view value) {
    const auto given = sources_.find(key);
    if (given == sources_.end() || given->second.place != source.place || given->second.isImplied)
      assign(key, value, {source.place, source.note, true});
  };
  if (changed == memorySystemKey) {
    const bool hasLines = device_.memorySystem == MemorySystem::Lines;
    assignUnlessGiven("page_replacement", hasLines ? "lru" : "fifo");
    assignUnlessGiven("cache.writes", hasLines ? "through" : "back");
  } else if (changed == dialectKey) {
    const bool isK1 = device_.dialect == Dialect::K1;
    assignUnlessGiven("opencl.version", isK1 ? "1.2" : "3.0");
    assignUnlessGiven("opencl.extensions", isK1 ? k1Extensions : "all");
  }
}

std::string DeviceFile::describe(std::string_view key, Bytes value) const {
  const auto source = sources_.find(key);
  return fmt::format("{} ({}{})", key, formatQuantity(value, Quantity::Size),
                     source == sources_.end() ? "" : ", from " + source->second.place);
}

void DeviceFile::check() const {
  const std::string page = describe("page_size", device_.pageSize);
  const std::string memory = describe("global_memory", device_.globalMemory);
  if (device_.pageSize > device_.globalMemory)
    throw SettingsError(fmt::format("{} is larger than {}", page, memory));
  if (device_.globalMemory > device_.pageSize * mostDevicePages)
    throw SettingsError(
        fmt::format("{} has more than {} pages of {}", memory, mostDevicePages, page));
  if (device_.stackFrame > device_.stackSize)
    throw SettingsError(fmt::format("{} is larger than {}",
                                    describe("stack_frame", device_.stackFrame),
                                    describe("stack_size", device_.stackSize)));
  if (device_.dialect == Dialect::K1 && !device_.openCl.isOpenCl12())
    throw SettingsError("the k1 dialect needs opencl.version to be 1.2");
  if (device_.memorySystem == MemorySystem::Lines)
    checkLineCaches();
  checkPrivateLevel("cache.shared_size", device_.level2);
  checkPrivateLevel("level3.size", device_.level3);
}

void DeviceFile::checkLineCaches() const {
  if (device_.pagesPerPe % device_.cache.ways != 0)
    throw SettingsError(
        fmt::format("a cache of lines needs pages_per_pe ({}) to be a multiple of cache.ways ({})",
                    device_.pagesPerPe, device_.cache.ways));
  const Level& second = device_.level2;
  if (second.size % (device_.pageSize * second.ways) != 0)
    throw SettingsError(fmt::format("{} is not a multiple of cache.shared_ways ({}) times {}",
                                    describe("cache.shared_size", second.size), second.ways,
                                    describe("page_size", device_.pageSize)));
}

void DeviceFile::checkPrivateLevel(std::string_view sizeKey, const Level& level) const {
  const Bytes most = findDeviceKey(sizeKey)->bounds.most;
  if (level.scope == Scope::Pe && level.size * device_.pesPerUnit > most)
    throw SettingsError(fmt::format("{} for each of {} PEs is more than a unit's limit of {}",
                                    describe(sizeKey, level.size), device_.pesPerUnit,
                                    formatQuantity(most, Quantity::Size)));
}

Device DeviceFile::device() const {
  check();
  return device_;
}

std::string DeviceFile::text() const {
  std::string text = fmt::format("format = {}\n", deviceFormat);
  for (const auto& [name, member] : textKeys)
    if (!(device_.*member).empty() || member == &Device::description)
      text += fmt::format("{} = {}\n", name, tomlString(device_.*member));
  text += '\n';
  std::string_view table;
  for (const DeviceKey& key : deviceKeys()) {
    if (key.table() != std::exchange(table, key.table()))
      text += fmt::format("\n[{}]\n", table);
    const std::string value = key.bounds.format(key.field.get(device_));
    const bool isNumber = key.bounds.quantity == Quantity::Count && key.bounds.choices.empty();
    const std::string assignment =
        fmt::format("{} = {}", key.name(), isNumber ? value : tomlString(value));
    const auto source = sources_.find(key.path);
    text += source == sources_.end() ? assignment + '\n'
                                     : fmt::format("{:27} # {}\n", assignment, source->second.note);
  }
  return text;
}

std::string timingCaveat(const Device& device) {
  if (device.validation.empty())
    return fmt::format("Times on {} are estimates, not validated against hardware.", device.name);
  return fmt::format("Times on {} are estimates: {}.", device.name, device.validation);
}

Device presetDevice(std::string_view name, std::string_view assignments) {
  DeviceFile file = DeviceFile::load(name);
  file.apply(assignments, "--set");
  return file.device();
}

} // namespace mppasim::config
