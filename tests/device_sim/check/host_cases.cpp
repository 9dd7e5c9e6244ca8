// The pairs whose defect is in the host's calls.
#include "tests/device_sim/check/check_cases.h"

#include <array>
#include <thread>

namespace mppasim::test {
namespace {

/// One buffer of 32 words, and kernels of its own, so that no two cases have the same finding.
class Scene {
public:
  Scene(const TestDevice& cl, const std::string& name, bool hasDefect)
      : cl(cl), hasDefect(hasDefect), data(cl.buffer<cl_int>(words)),
        result(cl.buffer<cl_int>(words)), name_(name) {}
  ~Scene() {
    for (cl_command_queue queue : {cl.queue(), outOfOrder.get(), second.get()})
      clFinish(queue);
  }
  Scene(const Scene&) = delete;
  Scene& operator=(const Scene&) = delete;

  /// Writes every `stride`th word of `target`, from `first` on.
  Event produce(cl_command_queue queue, cl_mem target, const std::vector<cl_event>& waits = {},
                cl_int first = 0, cl_int stride = 1) {
    const Kernel kernel = kernelFor("produce");
    setArguments(kernel, target, first, stride);
    return launch(queue, kernel, words / stride, waits);
  }

  Event consume(cl_command_queue queue, cl_mem source, const std::vector<cl_event>& waits = {}) {
    const Kernel kernel = kernelFor("consume");
    setArguments(kernel, source, result);
    return launch(queue, kernel, words, waits);
  }

  Kernel kernelFor(const std::string& role) {
    if (program_ == nullptr)
      program_ = cl.build("kernel void produce_" + name_ +
                          "(global int* data, int first, int stride) {\n"
                          "  data[first + get_global_id(0) * stride] = 1;\n"
                          "}\n"
                          "kernel void consume_" +
                          name_ +
                          "(global const int* data, global int* result) {\n"
                          "  result[get_global_id(0)] = data[get_global_id(0)];\n"
                          "}\n");
    return TestDevice::kernel(program_, role + '_' + name_);
  }

  void* map(cl_mem buffer, cl_map_flags flags) const {
    return clEnqueueMapBuffer(cl.queue(), buffer, CL_TRUE, flags, 0, bytes, 0, nullptr, nullptr,
                              nullptr);
  }
  void unmap(cl_mem buffer, void* pointer) const {
    check(clEnqueueUnmapMemObject(cl.queue(), buffer, pointer, 0, nullptr, nullptr));
  }
  void write(cl_command_queue queue, cl_mem buffer, bool blocks, std::size_t size = bytes) {
    check(clEnqueueWriteBuffer(queue, buffer, blocks ? CL_TRUE : CL_FALSE, 0, size, host.data(), 0,
                               nullptr, nullptr));
  }
  [[nodiscard]] Memory fresh() const {
    return Memory(clCreateBuffer(cl.context(), 0, bytes, nullptr, nullptr));
  }

  static constexpr std::size_t words = 32;
  static constexpr std::size_t bytes = words * sizeof(cl_int);

  const TestDevice& cl;
  const bool hasDefect;
  std::array<cl_int, words> host{};
  const Memory data;
  const Memory result;
  const Queue outOfOrder = cl.newQueue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  const Queue second = cl.newQueue();

private:
  static Event launch(cl_command_queue queue, cl_kernel kernel, std::size_t items,
                      const std::vector<cl_event>& waits) {
    cl_event event = nullptr;
    check(clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &items, nullptr, waits.size(),
                                 waits.empty() ? nullptr : waits.data(), &event));
    return Event(event);
  }

  std::string name_;
  Program program_;
};

struct HostCase {
  const char* name;
  const char* expectation;
  void (*play)(Scene&);
};

const HostCase hostCaseTable[] = {
    {"out_of_order_without_event",
     "command-race: put the event of kernel 'produce_out_of_order_without_event' in the wait list "
     "of kernel 'consume_",
     [](Scene& s) {
       const Event produced = s.produce(s.outOfOrder, s.data);
       s.consume(s.outOfOrder, s.data,
                 s.hasDefect ? std::vector<cl_event>{} : std::vector{produced.get()});
     }},
    {"out_of_order_without_finish",
     "command-race: reads 128 bytes at offset 0 of the memory behind 'data'",
     [](Scene& s) {
       s.produce(s.outOfOrder, s.data);
       check(s.hasDefect ? clFlush(s.outOfOrder) : clFinish(s.outOfOrder));
       s.consume(s.outOfOrder, s.data);
     }},
    {"marker_is_no_barrier", "command-race: the queue is out of order",
     [](Scene& s) {
       s.produce(s.outOfOrder, s.data);
       check((s.hasDefect ? clEnqueueMarkerWithWaitList
                          : clEnqueueBarrierWithWaitList)(s.outOfOrder, 0, nullptr, nullptr));
       s.consume(s.outOfOrder, s.data);
     }},
    {"later_command_runs_first",
     "command-race: put the event of kernel 'produce_later_command_runs_first' in",
     [](Scene& s) {
       const Event gate(clCreateUserEvent(s.cl.context(), nullptr));
       const Event produced = s.produce(s.outOfOrder, s.data, {gate});
       s.consume(s.outOfOrder, s.data,
                 s.hasDefect ? std::vector<cl_event>{} : std::vector{produced.get()});
       check(clSetUserEventStatus(gate, CL_COMPLETE));
     }},
    {"two_queues", "command-race: queues don't wait for each other",
     [](Scene& s) {
       const Event produced = s.produce(s.cl.queue(), s.data);
       if (cl_event event = produced; !s.hasDefect)
         check(clWaitForEvents(1, &event));
       s.consume(s.second, s.data);
     }},
    {"only_a_poll_between", "note: doesn't count that as synchronisation",
     [](Scene& s) {
       const Event produced = s.produce(s.cl.queue(), s.data);
       check(clFlush(s.cl.queue()));
       while (info<cl_int>(clGetEventInfo, produced, CL_EVENT_COMMAND_EXECUTION_STATUS) > 0)
         std::this_thread::yield();
       if (cl_event event = produced; !s.hasDefect)
         check(clWaitForEvents(1, &event));
       s.consume(s.second, s.data);
     }},
    {"unflushed_queue", "note: hasn't been flushed",
     [](Scene& s) {
       const Event produced = s.produce(s.cl.queue(), s.data);
       const Event between = s.consume(s.outOfOrder, s.data, {produced});
       s.consume(s.second, s.data, {between});
       check(clFlush(s.outOfOrder));
       if (!s.hasDefect)
         check(clFlush(s.cl.queue()));
       check(clFinish(s.second));
     }},
    {"after_many_queues", "command-race: queues don't wait for each other",
     [](Scene& s) {
       for (int i = 0; i < 50; ++i)
         s.write(s.cl.newQueue(), s.data, true);
       const Queue last = s.cl.newQueue();
       s.produce(last, s.data);
       check(s.hasDefect ? clFlush(last) : clFinish(last));
       s.consume(s.second, s.data);
       check(clFinish(last));
     }},
    {"order_through_user_event", "command-race: neither waits for the other",
     [](Scene& s) {
       const Event gate(clCreateUserEvent(s.cl.context(), nullptr));
       s.consume(s.second, s.data, {gate});
       s.produce(s.cl.queue(), s.data);
       check(s.hasDefect ? clFlush(s.cl.queue()) : clFinish(s.cl.queue()));
       check(clSetUserEventStatus(gate, CL_COMPLETE));
     }},
    {"interleaved_words", "command-race: writes 4 bytes at offset 0 of the memory behind 'data'",
     [](Scene& s) {
       s.produce(s.outOfOrder, s.data, {}, 0, 2);
       s.produce(s.outOfOrder, s.data, {}, s.hasDefect ? 0 : 1, 2);
     }},
    {"write_that_does_not_block", "command-race: which clEnqueueWriteBuffer (command 1 of",
     [](Scene& s) {
       s.write(s.outOfOrder, s.data, !s.hasDefect);
       s.consume(s.outOfOrder, s.data);
     }},
    {"read_overtakes_kernel", "command-race: in the wait list of clEnqueueReadBuffer",
     [](Scene& s) {
       s.produce(s.second, s.data);
       check(clEnqueueReadBuffer(s.hasDefect ? s.cl.queue() : s.second.get(), s.data, CL_TRUE, 0,
                                 Scene::bytes, s.host.data(), 0, nullptr, nullptr));
     }},
    {"overwritten_while_read", "command-race: clEnqueueFillBuffer (command 2 of",
     [](Scene& s) {
       s.consume(s.outOfOrder, s.data);
       if (s.hasDefect)
         check(clEnqueueFillBuffer(s.outOfOrder, s.data, s.host.data(), 4, 0, 4, 0, nullptr,
                                   nullptr));
       else
         check(clEnqueueReadBuffer(s.outOfOrder, s.data, CL_TRUE, 0, 4, s.host.data(), 0, nullptr,
                                   nullptr));
     }},
    {"sub_buffers_overlap", "command-race: writes 128 bytes at offset 128",
     [](Scene& s) {
       const Memory whole = s.cl.buffer<cl_int>(2 * Scene::words);
       const auto half = [&](std::size_t index) {
         const cl_buffer_region region{index * Scene::bytes, Scene::bytes};
         return Memory(clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, nullptr));
       };
       const std::array halves{half(1), half(s.hasDefect ? 1 : 0)};
       for (const Memory& part : halves)
         s.produce(s.outOfOrder, part);
       check(clFinish(s.outOfOrder));
     }},
    {"kernel_on_mapped_buffer", "use-while-mapped: which the host has mapped for writing",
     [](Scene& s) {
       void* pointer = s.map(s.data, s.hasDefect ? CL_MAP_WRITE : CL_MAP_READ);
       s.consume(s.cl.queue(), s.data);
       s.unmap(s.data, pointer);
     }},
    {"write_to_mapped_buffer",
     "use-while-mapped: clEnqueueWriteBuffer writes 128 bytes at offset 0, which the host has "
     "mapped",
     [](Scene& s) {
       void* pointer = s.map(s.data, CL_MAP_READ);
       s.write(s.cl.queue(), s.hasDefect ? s.data : s.result, true);
       s.unmap(s.data, pointer);
     }},
    {"upload_too_short", "uninitialized: work-item 8 writes an uninitialized value from 'data'",
     [](Scene& s) {
       const Memory input = s.fresh();
       s.write(s.cl.queue(), input, true, s.hasDefect ? Scene::words : Scene::bytes);
       s.consume(s.cl.queue(), input);
       check(clFinish(s.cl.queue()));
     }},
    {"copy_of_unset_buffer", "uninitialized: from 'data'",
     [](Scene& s) {
       const Memory input = s.fresh();
       s.unmap(input, s.map(input, s.hasDefect ? CL_MAP_READ : CL_MAP_WRITE));
       check(clEnqueueCopyBuffer(s.cl.queue(), input, s.data, 0, 0, Scene::bytes, 0, nullptr,
                                 nullptr));
       s.consume(s.cl.queue(), s.data);
       check(clFinish(s.cl.queue()));
     }},
    {"buffers_over_one_array", "api-misuse: the kernel writes 'result' and also uses 'data'",
     [](Scene& s) {
       std::array<cl_int, 2 * Scene::words> array{};
       const auto over = [&](std::size_t first) {
         return Memory(clCreateBuffer(s.cl.context(), CL_MEM_USE_HOST_PTR, Scene::bytes,
                                      &array[first], nullptr));
       };
       const Memory source = over(0);
       const Memory target = over(Scene::words - (s.hasDefect ? 1 : 0));
       check(s.cl.enqueue(s.kernelFor("consume"), {{Scene::words}}, source, target));
       check(clFinish(s.cl.queue()));
     }},
    {"released_argument",
     "api-misuse: ('data') of kernel 'consume_released_argument' has been released",
     [](Scene& s) {
       Memory input = s.cl.buffer<cl_int>(Scene::words);
       const Kernel kernel = s.kernelFor("consume");
       setArguments(kernel, input, s.result);
       if (s.hasDefect)
         input.reset();
       (void)s.cl.enqueue(kernel, {{Scene::words}});
       check(clFinish(s.cl.queue()));
     }},
    {"argument_of_wrong_size", "api-misuse: clSetKernelArg fails with CL_INVALID_ARG_SIZE",
     [](Scene& s) {
       clSetKernelArg(s.kernelFor("produce"), 1, s.hasDefect ? 8 : 4, s.host.data());
     }},
    {"read_past_end", "api-misuse: 128 bytes at offset 4 don't lie in the buffer's 128",
     [](Scene& s) {
       clEnqueueReadBuffer(s.cl.queue(), s.data, CL_TRUE, s.hasDefect ? 4 : 0, Scene::bytes,
                           s.host.data(), 0, nullptr, nullptr);
     }},
    {"copy_overlaps", "api-misuse: CL_MEM_COPY_OVERLAP",
     [](Scene& s) {
       clEnqueueCopyBuffer(s.cl.queue(), s.data, s.data, 0, s.hasDefect ? 60 : 64, 64, 0, nullptr,
                           nullptr);
     }},
};

} // namespace

std::vector<CheckCase> hostCases() {
  std::vector<CheckCase> cases;
  for (const HostCase& pair : hostCaseTable)
    cases.push_back({pair.name, 0, pair.expectation, [&pair](const TestDevice& cl, bool hasDefect) {
                       Scene scene(cl, pair.name, hasDefect);
                       pair.play(scene);
                     }});
  return cases;
}

} // namespace mppasim::test
