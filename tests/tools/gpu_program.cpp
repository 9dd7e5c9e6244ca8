// An OpenCL program that was written for a GPU. It takes the steps that its arguments name, and
// like many such programs, gives up without a word.
#include "tests/support/calls.h"

#include <dlfcn.h>
#include <semaphore.h>
#include <sys/time.h>

#include <array>
#include <condition_variable>
#include <csignal>
#include <cstdio>
#include <future>
#include <map>
#include <thread>

namespace mppasim::test {
namespace {

using namespace std::chrono_literals;
using Seconds = std::chrono::duration<double>;

constexpr const char* source = R"(kernel void tile(global int* p) { p[get_global_id(0)] = 1; }
kernel void deep(global int* p) {
  volatile int table[2000];
  table[*p] = 1;
  *p = table[*p];
}
kernel void slow(global uint* p) {
  uint x = *p;
  for (int i = 0; i < 20000; ++i)
    x = x / 3 * x + 1;
  *p = x;
})";

bool asksFor(const TestDevice& cl, cl_device_type type) {
  cl_device_id device = nullptr;
  return clGetDeviceIDs(cl.platform(), type, 1, &device, nullptr) == CL_SUCCESS &&
         info<cl_device_type>(clGetDeviceInfo, device, CL_DEVICE_TYPE) == CL_DEVICE_TYPE_GPU;
}

std::array<double, 4> readStopwatches() {
  timeval wall{};
  gettimeofday(&wall, nullptr);
  return {Seconds(std::chrono::steady_clock::now().time_since_epoch()).count(),
          Seconds(std::chrono::system_clock::now().time_since_epoch()).count(),
          static_cast<double>(wall.tv_sec) + static_cast<double>(wall.tv_usec) / 1e6,
          static_cast<double>(std::clock()) / CLOCKS_PER_SEC};
}

/// Prints the launch's simulated seconds, and then what each stopwatch says.
bool timeLaunch(const TestDevice& cl, const Kernel& slow) {
  const Memory word = cl.buffer<cl_uint>(1);
  const std::array before = readStopwatches();
  const Event event = cl.run(slow, {{1}}, word);
  const std::array now = readStopwatches();
  std::printf("%f", static_cast<double>(endOf(event) - startOf(event)) / 1e9);
  for (std::size_t i = 0; i < now.size(); ++i)
    std::printf(" %f", now.at(i) - before.at(i));
  return true;
}

/// Each wait must end, and not before its time.
bool waitInAllWays() {
  constexpr auto pause = 20ms;
  const auto lasts = [&](auto wait) {
    const auto start = std::chrono::steady_clock::now();
    wait();
    return std::chrono::steady_clock::now() - start >= pause - 1ms;
  };
  const auto soon = [&](clockid_t clock) {
    timespec time{};
    clock_gettime(clock, &time);
    const long nanoseconds = time.tv_nsec + std::chrono::nanoseconds(pause).count();
    return timespec{time.tv_sec + nanoseconds / 1'000'000'000, nanoseconds % 1'000'000'000};
  };
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable never;
  sem_t empty;
  sem_init(&empty, 0, 0);
  std::promise<void> unkept;
  return lasts([&] { std::this_thread::sleep_for(pause); }) &&
         lasts([&] { never.wait_for(lock, pause, [] { return false; }); }) && lasts([&] {
           never.wait_until(lock, std::chrono::system_clock::now() + pause, [] { return false; });
         }) &&
         lasts([&] { unkept.get_future().wait_for(pause); }) && lasts([&] {
           const timespec end = soon(CLOCK_REALTIME);
           sem_timedwait(&empty, &end);
         }) &&
         lasts([&] {
           const timespec end = soon(CLOCK_MONOTONIC);
           clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &end, nullptr);
         });
}

bool readsClockEarly = false;

/// Runs before any library's constructor, as an allocator may. A call of `dlsym` inside the clock,
/// which an allocator couldn't bear, would clear the error.
void readClockEarly() {
  timespec now{};
  readsClockEarly = dlsym(RTLD_DEFAULT, "no such symbol") == nullptr &&
                    clock_gettime(CLOCK_REALTIME, &now) == 0 && now.tv_sec > 0 &&
                    dlerror() != nullptr; // NOLINT(concurrency-mt-unsafe): there is one thread.
}
[[gnu::used, gnu::section(".preinit_array")]] void (*const atStart)() = readClockEarly;

bool isUnhandled(int signal) {
  struct sigaction action{};
  return sigaction(signal, nullptr, &action) == 0 && action.sa_handler == SIG_DFL;
}

} // namespace
} // namespace mppasim::test

int main(int argc, char** argv) {
  using namespace mppasim::test;
  const TestDevice cl;
  const Program program = cl.build(source);
  const Memory memory = cl.buffer<cl_int>(1024);
  const auto launches = [&](const char* name, const Range& range) {
    return cl.enqueue(TestDevice::kernel(program, name), range, memory) == CL_SUCCESS &&
           clFinish(cl.queue()) == CL_SUCCESS;
  };
  const auto builds = [&](const char* text) {
    return clBuildProgram(cl.program(text), 0, nullptr, "", nullptr, nullptr) == CL_SUCCESS;
  };
  cl_int word = 0;
  const std::map<std::string, std::function<bool()>> steps{
      {"gpu", [&] { return asksFor(cl, CL_DEVICE_TYPE_GPU); }},
      {"cpu", [&] { return asksFor(cl, CL_DEVICE_TYPE_CPU); }},
      {"small", [&] { return launches("tile", {{16}, {16}}); }},
      {"line", [&] { return launches("tile", {{64}, {64}}); }},
      {"square", [&] { return launches("tile", {{32, 32}, {16, 16}}); }},
      {"deep", [&] { return launches("deep", {{1}}); }},
      {"build", [&] { return builds("kernel void k() {\n  oops;\n}"); }},
      {"query",
       [&] {
         return info<size_t>(clGetDeviceInfo, cl.device(), CL_DEVICE_MAX_WORK_GROUP_SIZE) > 64;
       }},
      {"overread",
       [&] {
         return submit(clEnqueueReadBuffer, cl.queue(), memory, CL_TRUE, 4096, 4, &word) != 0;
       }},
      {"time", [&] { return timeLaunch(cl, TestDevice::kernel(program, "slow")); }},
      {"wait", waitInAllWays},
      {"early", [] { return readsClockEarly; }},
      {"signals", [] { return isUnhandled(SIGUSR2) && isUnhandled(SIGXFSZ); }},
  };
  for (const char* step : std::vector(argv + 1, argv + argc))
    if (!steps.at(step)())
      return 1;
}
