#include "apps/common/boards.h"
#include "apps/common/error.h"
#include "apps/common/files.h"
#include "apps/common/random.h"
#include "apps/nbody/body_file.h"
#include "apps/nbody/device_system.h"
#include "apps/nbody/reference.h"

#include <algorithm>
#include <numbers>
#include <optional>

namespace mppasim::apps::nbody {
namespace {

struct Options {
  std::string input; ///< Empty for a generated cluster.
  std::string output;
  std::size_t bodies = 8192;
  std::size_t steps = 2;
  double timeStep = 0.001;
  double softening = 0;
  double gravity = 1;
  double tolerance = 1e-4;
  Parallelism parallelism;
  VariantChoice variants;
};

/// Plummer's model of a star cluster, with a mass of 1 and, if G is 1, an energy of about -1/4.
Bodies generateCluster(std::size_t count) {
  constexpr double core = 3 * std::numbers::pi / 16;
  Random random;
  Bodies bodies(count);
  for (Body& body : bodies) {
    const double massInside = random.uniform(0.001, 0.999);
    const double radius = core / std::sqrt(std::pow(massInside, -2.0 / 3) - 1);
    const double height = random.uniform(-1, 1);
    const double angle = random.uniform(0, 2 * std::numbers::pi);
    const double ring = radius * std::sqrt(1 - (height * height));
    body.mass = 1.0F / static_cast<float>(count);
    body.position = {static_cast<float>(ring * std::cos(angle)),
                     static_cast<float>(ring * std::sin(angle)),
                     static_cast<float>(radius * height)};
    const double dispersion = 1 / std::sqrt(6 * std::hypot(radius, core));
    for (float& speed : body.velocity)
      speed = static_cast<float>(dispersion * random.normal());
  }
  return bodies;
}

bool isFinite(const Body& body) {
  const auto finite = [](float value) { return std::isfinite(value); };
  return std::ranges::all_of(body.position, finite) && std::ranges::all_of(body.velocity, finite);
}

struct Outcome {
  Bodies bodies;
  double error = 0;
};

/// Orbits are chaotic, so the reference starts each step from the device's own state.
Outcome simulate(Variant& variant, const Bodies& start, const Physics& physics,
                 const Options& options, HostThreads& host) {
  DeviceSystem system(variant, start, physics);
  Outcome outcome{start};
  for (std::size_t step = 1; step <= options.steps; ++step) {
    Bodies next = system.step();
    if (const auto lost = std::ranges::find_if_not(next, isFinite); lost != next.end())
      throw Error("in step {}, body {} overflowed single precision; add --softening, or use units "
                  "that bring the numbers closer to 1",
                  step, lost - next.begin() + 1);
    outcome.error = std::max(outcome.error, errorOfStep(outcome.bodies, next, physics, host));
    if (outcome.error > options.tolerance)
      throw Mismatch("in step {}, the {} kernel has a relative error of {:.1e}, above {}", step,
                     variant.name(), outcome.error, options.tolerance);
    outcome.bodies = std::move(next);
  }
  return outcome;
}

void run(const Options& options) {
  const Bodies start =
      options.input.empty() ? generateCluster(options.bodies) : readBodies(options.input);
  const Physics physics{static_cast<float>(options.timeStep),
                        static_cast<float>(options.softening * options.softening),
                        static_cast<float>(options.gravity)};
  std::optional<OutputFile> output;
  if (!options.output.empty())
    output.emplace(options.output, std::vector{options.input});

  const Device device(options.parallelism.boards);
  const std::size_t threads = options.parallelism.hostThreads;
  std::vector<Variant> variants = options.variants.on(device);
  HostThreads host(threads);
  Outcome outcome;
  double error = 0;
  for (Variant& variant : variants) {
    host = HostThreads(threads); // Its time is that of one run.
    outcome = simulate(variant, start, physics, options, host);
    error = std::max(error, outcome.error);
  }
  if (output)
    output->commit(formatBodies(outcome.bodies));

  fmt::print("moved {} bodies by {} x {}; their energy went from {:.7g} to {:.7g}\n", start.size(),
             options.steps, options.timeStep, totalEnergy(start, physics, threads),
             totalEnergy(outcome.bodies, physics, threads));
  fmt::print("self-check passed: relative error at most {:.1e} against double precision\n", error);
  printElapsedTimes(variants, host);
}

void define(Command command, Options& options) {
  constexpr double most = 1e18;
  const Option file = command.file("-i,--input", options.input,
                                   "Rows of mass, x, y, z, vx, vy, vz; without it, a star cluster");
  command.file("-o,--output", options.output, "Where to write the bodies in the end, as CSV");
  command.count("--bodies", options.bodies, 1, mostBodies, "Stars to generate").excludes(file);
  command.count("--steps", options.steps, 0, 1 << 30, "Steps to take");
  command.number("--dt", options.timeStep, -most, most, "The length of a step");
  command.number("--softening", options.softening, 0, most, "Forces fade within this distance");
  command.number("-G,--gravity", options.gravity, 0, most, "G, in the input's units");
  command.number("--tolerance", options.tolerance, 0, 1, "The self-check's relative error");
  options.parallelism.addTo(command);
  options.variants.addTo(command);
  command.footer("Example: nbody -i planets.csv -G 6.674e-11 --dt 86400 --steps 365 -o later.csv");
  command.action([&] { run(options); });
}

} // namespace
} // namespace mppasim::apps::nbody

int main(int argc, char** argv) {
  return mppasim::apps::runApp("nbody", "Moves bodies under each other's gravity, with OpenCL.",
                               argc, argv, mppasim::apps::nbody::define);
}
