#include "apps/common/boards.h"

#include <fmt/format.h>
#include <sched.h>

#include <algorithm>
#include <atomic>
#include <future>

namespace mppasim::apps {

void Parallelism::addTo(Command command) {
  command.count("--boards", boards, 1, 64, "Devices that share the work");
  command.count("--host-threads", hostThreads, 1, CPU_SETSIZE, "Threads for the host's reference");
}

std::size_t Parallelism::availableThreads() {
  cpu_set_t allowed;
  return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
}

void HostThreads::forEach(std::size_t count, const std::function<void(std::size_t)>& body) {
  const auto start = std::chrono::steady_clock::now();
  // Neighbours go together, so that threads seldom write to one cache line.
  const std::size_t run = std::max<std::size_t>(count / (64 * threads_), 1);
  std::atomic<std::size_t> next = 0;
  const auto work = [&] {
    for (std::size_t first = 0; (first = next.fetch_add(run)) < count;)
      for (std::size_t index = first; index < std::min(first + run, count); ++index)
        body(index);
  };
  std::vector<std::future<void>> others;
  for (std::size_t thread = 1; thread < std::min(threads_, count); ++thread)
    others.push_back(std::async(std::launch::async, work));
  work();
  for (std::future<void>& other : others)
    other.get();
  elapsed_ += std::chrono::steady_clock::now() - start;
}

void printElapsedTimes(const std::vector<Variant>& variants, const HostThreads& reference) {
  const Device& device = *variants.front().device;
  fmt::print("time on {} x {}, with transfers: {}\n", device.boards(), device.name(),
             listTimes(variants, &Variant::elapsed));
  fmt::print("time of the reference on {} host thread{}: {:.3f} ms\n", reference.threads(),
             reference.threads() == 1 ? "" : "s",
             std::chrono::duration<double, std::milli>(reference.elapsed()).count());
}

} // namespace mppasim::apps
