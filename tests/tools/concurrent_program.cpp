// An OpenCL program whose commands wait for each other. Its argument names the case.
#include "tests/support/calls.h"

#include <array>
#include <atomic>
#include <cstdio>
#include <future>
#include <map>
#include <mutex>
#include <random>

namespace mppasim::test {
namespace {

constexpr cl_command_queue_properties outOfOrder =
    CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE;

constexpr const char* source = R"(
kernel void await(global atomic_int* flag) {
  while (atomic_load_explicit(flag, memory_order_acquire, memory_scope_all_svm_devices) == 0) {}
}
kernel void raise(global atomic_int* flag) {
  atomic_store_explicit(flag, 1, memory_order_release, memory_scope_all_svm_devices);
}
kernel void mix(global uint* out, global uint* in, uint turns) {
  uint x = out[get_global_id(0)] + in[get_global_id(0)];
  for (uint i = 0; i < turns; ++i)
    x = x * 1664525 + 1013904223;
  out[get_global_id(0)] = x;
}
kernel void stamp(global int* last) { *last = get_group_id(0); }
kernel void put(global int* p, int value) { *p = value; }
)";

class Cases {
public:
  ~Cases() { clSVMFree(cl.context(), flag_); }

  void twoKernels(std::size_t waitingGroups) const {
    const Queue queue = cl.newQueue(outOfOrder);
    const Event waiter = onFlag(queue, "await", waitingGroups);
    const Event raiser = onFlag(queue, "raise");
    check(clFinish(queue));
    check(statusOf(waiter));
  }

  void residentKernel(const TestDevice& other) const {
    const Event waiter = onFlag(cl.queue(), "await");
    const Event follower = after({}, clEnqueueMarkerWithWaitList, cl.queue());
    const Memory memory = other.buffer<cl_int>(1);
    const cl_int value = 7;
    check(submit(clEnqueueWriteBuffer, other.newQueue(), memory, CL_TRUE, 0, sizeof value, &value));
    check(statusOf(follower) == CL_COMPLETE ? CL_INVALID_EVENT : CL_SUCCESS);
    std::atomic_ref<cl_int>(*flag_).store(1);
    check(waitFor(follower));
  }

  void kernelThatPollsABuffer() const {
    const Memory word = cl.buffer<cl_int>(1);
    const Kernel await = TestDevice::kernel(program_, "await");
    check(cl.enqueue(await, {{1}}, word));
    const cl_int one = 1;
    check(submit(clEnqueueWriteBuffer, cl.newQueue(), word, CL_TRUE, 0, sizeof one, &one));
    check(clFinish(cl.queue()));
  }

  void callbackThatLocks() const {
    struct Shared {
      std::mutex mutex;
      std::promise<void> called;
    };
    static Shared shared;
    std::unique_lock lock(shared.mutex);
    const Event gate = create(clCreateUserEvent, cl.context());
    const Event marker = after({gate}, clEnqueueMarkerWithWaitList, cl.queue());
    const auto callback = [](cl_event, cl_int, void*) {
      const std::scoped_lock own(shared.mutex);
      shared.called.set_value();
    };
    check(clSetEventCallback(marker, CL_COMPLETE, callback, nullptr));
    check(clSetUserEventStatus(gate, CL_COMPLETE));
    (void)cl.read<cl_int>(cl.buffer<cl_int>(1));
    lock.unlock();
    shared.called.get_future().wait();
  }

  void nativeKernelThatWaits() const {
    static std::promise<void> hasRead;
    const Queue queue = cl.newQueue();
    const auto await = [](void*) { hasRead.get_future().wait(); };
    check(submit(clEnqueueNativeKernel, queue, +await, nullptr, 0, 0, nullptr, nullptr));
    (void)cl.read<cl_int>(cl.buffer<cl_int>(1));
    hasRead.set_value();
    check(clFinish(queue));
  }

  void deadlock() const {
    const Event waiter = onFlag(cl.queue(), "await");
    (void)waitFor(onFlag(cl.queue(), "raise"));
  }

  /// Prints the times of many commands that race, and what they leave.
  void randomGraph(unsigned seed) const {
    constexpr std::size_t items = 64;
    std::mt19937 random(seed);
    const std::array queues{cl.newQueue(outOfOrder), cl.newQueue(outOfOrder),
                            cl.newQueue(CL_QUEUE_PROFILING_ENABLE)};
    std::array<Memory, 8> buffers;
    for (Memory& buffer : buffers)
      buffer = cl.buffer(std::vector<cl_uint>(items, random()));
    const Kernel mix = TestDevice::kernel(program_, "mix");
    std::vector<Event> events;
    for (int step = 0; step < 200; ++step) {
      std::vector<cl_event> waitList;
      while (!events.empty() && random() % 3 == 0)
        waitList.push_back(events[random() % events.size()]);
      const Queue& queue = queues.at(random() % queues.size());
      const std::size_t to = random() % buffers.size();
      const Memory& from = buffers.at((to + 1 + random() % (buffers.size() - 1)) % buffers.size());
      const std::size_t global = std::size_t{16} << random() % 3;
      if (const unsigned kind = random() % 16; kind == 0) {
        events.push_back(after(waitList, clEnqueueBarrierWithWaitList, queue));
      } else if (kind < 4) {
        events.push_back(
            after(waitList, clEnqueueCopyBuffer, queue, from, buffers.at(to), 0, 0, global));
      } else {
        setArguments(mix, buffers.at(to), from, static_cast<cl_uint>(random() % 200'000));
        events.push_back(
            after(waitList, clEnqueueNDRangeKernel, queue, mix, 1, nullptr, &global, nullptr));
      }
      if (random() % 50 == 0)
        check(waitFor(events[random() % events.size()]));
    }
    for (const Event& event : events) {
      check(waitFor(event));
      std::printf("%lu-%lu\n", startOf(event), endOf(event));
    }
    for (const Memory& buffer : buffers)
      for (const cl_uint word : cl.read<cl_uint>(buffer))
        std::printf("%x ", word);
  }

  /// Prints which of four commands came last, which of 16 groups, and which of two ordered ones.
  void races() const {
    const Memory word = cl.buffer<cl_int>(1);
    const Kernel put = TestDevice::kernel(program_, "put");
    const auto lastOf = [&](const Queue& queue, int count) {
      for (cl_int value = 0; value < count; ++value) {
        setArguments(put, word, value);
        check(submit(clEnqueueTask, queue, put));
      }
      check(clFinish(queue));
      return cl.read<cl_int>(word)[0];
    };
    std::printf("%d ", lastOf(cl.newQueue(outOfOrder), 4));
    cl.run(TestDevice::kernel(program_, "stamp"), {{16}, {1}}, word);
    std::printf("%d ", cl.read<cl_int>(word)[0]);
    std::printf("%d", lastOf(cl.newQueue(), 2));
  }

  TestDevice cl;

private:
  Event onFlag(cl_command_queue queue, const char* name, std::size_t groups = 1) const {
    const Kernel kernel = TestDevice::kernel(program_, name);
    check(clSetKernelArgSVMPointer(kernel, 0, flag_));
    const std::size_t one = 1;
    Event event = after({}, clEnqueueNDRangeKernel, queue, kernel, 1, nullptr, &groups, &one);
    check(clFlush(queue));
    return event;
  }

  Program program_ = cl.build(source, "-cl-std=CL2.0");
  cl_int* flag_ = new (clSVMAlloc(cl.context(), CL_MEM_SVM_FINE_GRAIN_BUFFER | CL_MEM_SVM_ATOMICS,
                                  sizeof(cl_int), 0)) cl_int(0);
};

} // namespace
} // namespace mppasim::test

int main(int /*argc*/, char** argv) {
  using namespace mppasim::test;
  const Cases cases;
  const std::map<std::string, std::function<void()>> byName{
      {"two-kernels", [&] { cases.twoKernels(1); }},
      {"no-unit-free", [&] { cases.twoKernels(16); }},
      {"other-queue", [&] { cases.residentKernel(cases.cl); }},
      {"other-context", [&] { cases.residentKernel(TestDevice()); }},
      {"polled-buffer", [&] { cases.kernelThatPollsABuffer(); }},
      {"callback", [&] { cases.callbackThatLocks(); }},
      {"native", [&] { cases.nativeKernelThatWaits(); }},
      {"deadlock", [&] { cases.deadlock(); }},
      {"graph", [&] { cases.randomGraph(std::stoul(argv[2])); }},
      {"races", [&] { cases.races(); }},
  };
  byName.at(argv[1])();
}
