#include "runtime/core/simulator.h"

#include "runtime/compiler/binary/cache_file.h"
#include "runtime/core/error.h"
#include "runtime/core/platform.h"
#include "runtime/core/tracer.h"

#include <pthread.h>
#include <unistd.h>

#include <bit>
#include <chrono>
#include <cstdlib>
#include <thread>

namespace mppasim::core {
namespace {

std::atomic<bool> forkedCopy = false;
std::atomic<bool> exiting = false;
std::atomic<unsigned> activeStretches = 0;
std::atomic<std::uint64_t> finishedStretches = 0;
thread_local unsigned ownStretches = 0;

/// Takes no lock, since `exit` may come from a signal handler that interrupted the lock's holder.
template <typename Condition>
void pollUntil(Condition condition, std::chrono::seconds patience) {
  const auto deadline = std::chrono::steady_clock::now() + patience;
  while (!condition() && std::chrono::steady_clock::now() < deadline)
    std::this_thread::sleep_for(std::chrono::microseconds(200));
}

void stopForExit() {
  if (forkedCopy || exiting.exchange(true))
    return;
  Simulator& simulator = Simulator::instance();
  simulator.scheduler.abandonCommands();
  simulator.executor.cancel();
  if (simulator.tuner)
    simulator.tuner->cancel();
  // A build can't be interrupted, but ends. A host callback might never return.
  pollUntil([] { return activeStretches == ownStretches; }, std::chrono::seconds(60));
  pollUntil([&] { return simulator.scheduler.isQuiet(); }, std::chrono::seconds(1));
  try {
    simulator.log.finish();
    if (simulator.tracer)
      simulator.tracer->recorder().finish();
  } catch (const std::exception& error) {
    printError(error.what());
  }
}

/// `exit` destroys the calling thread's thread-local objects before any static one. Only on the
/// main thread does their end mean that the process is ending.
void stopWhenMainThreadExits() {
  struct Hook {
    ~Hook() { stopForExit(); }
  };
  thread_local const bool isMainThread = gettid() == getpid();
  if (isMainThread) {
    thread_local const Hook hook;
  }
}

codegen::CodeCache codeCacheIn(const std::filesystem::path& folder) {
  return [folder](std::span<const std::string_view> key, const std::function<std::string()>& make) {
    const compiler::CacheFile file(folder, key);
    if (std::vector<std::string> fields = file.load(); fields.size() == 1)
      return std::move(fields.front());
    std::string object = make();
    file.store(std::array<std::string_view, 1>{object});
    return object;
  };
}

} // namespace

Simulator::Simulator(const config::Settings& settings)
    : compiler(settings), codeCache(codeCacheIn(settings.cache)), executor(settings, codeCache),
      tracer(settings.trace.empty() ? nullptr : std::make_unique<Tracer>(settings)),
      tuner(settings.tune.shapes == 0 ? nullptr : std::make_unique<replay::Tuner>(settings)),
      log(settings, tracer ? &tracer->recorder() : nullptr) {}

Simulator& Simulator::instance() {
  static Simulator* const simulator = [] {
    pthread_atfork(nullptr, nullptr, [] { forkedCopy = true; });
    auto* made = new Simulator(Platform::instance()->settings());
    std::atexit(stopForExit);
    return made;
  }();
  stopWhenMainThreadExits();
  return *simulator;
}

bool Simulator::isForkedCopy() { return forkedCopy.load(std::memory_order_relaxed); }

Simulator::ExitGuard::ExitGuard() {
  ++activeStretches;
  if (exiting) {
    --activeStretches;
    throw Error(CL_OUT_OF_RESOURCES, "the process is exiting");
  }
  ++ownStretches;
}

Simulator::ExitGuard::~ExitGuard() {
  // For an `exit` on another thread: handlers run newest first, and LLVM makes many of its static
  // objects on first use. Registering again, ever more rarely, keeps ours ahead of theirs.
  if (std::has_single_bit(++finishedStretches) && !exiting)
    std::atexit(stopForExit);
  --ownStretches;
  --activeStretches;
}

} // namespace mppasim::core
