#include "device_sim/exec/printer.h"

#include "device_sim/exec/printf_format.h"

#include <cstring>

namespace mppasim::exec {

void Printer::serve(const Wave& wave, const abi::Site& call, abi::LaneMask mask) {
  forEachLane(mask, [&](unsigned lane) {
    wave.cell(0, lane) = print(wave, call.printfArguments, lane) ? 0 : ~std::uint64_t{0};
  });
}

bool Printer::print(const Wave& wave, std::span<const abi::ValueLayout> layouts, unsigned lane) {
  std::vector<std::vector<std::byte>> packed(layouts.size());
  std::vector<PrintfArgument> arguments;
  for (unsigned i = 0, row = 0; i < layouts.size(); ++i) {
    packed[i].resize(layouts[i].size());
    for (Bytes at = 0; at < packed[i].size(); at += layouts[i].elementSize)
      std::memcpy(&packed[i][at], &wave.cell(row++, lane), layouts[i].elementSize);
    arguments.push_back({packed[i], layouts[i].elementSize, layouts[i].isFloat});
  }

  const auto readString = [&](std::uint64_t address) { return memory_.stringAt(address); };
  const std::optional<std::string> format = readString(wave.cell(0, lane));
  const std::optional<std::string> text =
      format ? formatPrintf(*format, std::span(arguments).subspan(1), readString) : std::nullopt;
  if (!text || size_ + text->size() > abi::printfBufferSize)
    return false;
  size_ += text->size();
  phase_[wave.firstItem + lane] += *text;
  return true;
}

} // namespace mppasim::exec
