#include "apps/common/variant.h"

#include "apps/common/error.h"

#include <fmt/format.h>

namespace mppasim::apps {

using Milliseconds = std::chrono::duration<double, std::milli>;

void VariantChoice::addTo(Command command) {
  command.choice("--kernel", name, {"naive", "tuned", "both"}, "Which kernels to run");
}

std::vector<Variant> VariantChoice::on(const Device& device) const {
  std::vector<Variant> variants;
  if (name != "tuned")
    variants.push_back({&device, Tuning::Naive});
  if (name != "naive")
    variants.push_back({&device, Tuning::Tuned});
  return variants;
}

void ApiChoice::addTo(Command command) {
  command.choice("--api", version, {"1.2", "2.0"}, "The version of OpenCL to use");
  command.choice("--svm", grain, {"coarse", "fine"},
                 "The grain of shared virtual memory under --api 2.0; coarse by default");
}

void ApiChoice::requireOpenCl2(std::string_view option) const {
  if (version != "2.0")
    throw Error("{} needs --api 2.0", option);
}

Device ApiChoice::openDevice() const {
  if (!grain.empty())
    requireOpenCl2("--svm");
  if (version != "2.0")
    return Device();
  return Device(1, grain == "fine" ? Sharing::FineGrained : Sharing::CoarseGrained);
}

std::string listTimes(const std::vector<Variant>& variants,
                      std::chrono::nanoseconds Variant::* time) {
  std::string text;
  for (const Variant& variant : variants)
    text += fmt::format("{}{} {:.3f} ms", text.empty() ? "" : ", ", variant.name(),
                        Milliseconds(variant.*time).count());
  return text;
}

void printKernelTimes(const std::vector<Variant>& variants) {
  fmt::print("kernel time on {}: {}\n", variants.front().device->name(),
             listTimes(variants, &Variant::kernelTime));
}

void printTimes(const std::vector<Variant>& variants) {
  printKernelTimes(variants);
  fmt::print("transfer time: {:.3f} ms\n",
             Milliseconds(variants.front().device->transferTime()).count());
}

} // namespace mppasim::apps
