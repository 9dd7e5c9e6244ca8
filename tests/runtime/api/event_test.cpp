#include "tests/runtime/api/api_test.h"

#include <malloc.h>

#include <future>
#include <thread>

namespace mppasim::test {
namespace {

constexpr cl_command_queue_properties outOfOrder =
    CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE;

class Events : public ApiTest {
protected:
  Event userEvent() { return create(clCreateUserEvent, cl.context()); }

  static Event marker(cl_command_queue queue, const std::vector<cl_event>& waitList = {}) {
    return after(waitList, clEnqueueMarkerWithWaitList, queue);
  }

  /// Appends a letter to `order` when it runs.
  Event note(cl_command_queue queue, char letter, const std::vector<cl_event>& waitList = {}) {
    struct Note {
      std::string* order;
      char letter;
    } arguments{&order, letter};
    const auto append = [](void* given) {
      const Note& note = *static_cast<Note*>(given);
      note.order->push_back(note.letter);
    };
    return after(waitList, clEnqueueNativeKernel, queue, +append, &arguments, sizeof(Note), 0,
                 nullptr, nullptr);
  }

  std::string order;
};

TEST_F(Events, AnInOrderQueueWaitsBehindAUserEvent) {
  const Event gate = userEvent();
  note(cl.queue(), 'a', {gate});
  const Event second = note(cl.queue(), 'b');
  check(waitFor(note(cl.newQueue(), 'c')));
  EXPECT_EQ(statusOf(second), CL_QUEUED);
  check(clSetUserEventStatus(gate, CL_COMPLETE));
  check(clFinish(cl.queue()));
  EXPECT_EQ(order, "cab");
  EXPECT_EQ(clSetUserEventStatus(gate, CL_COMPLETE), CL_INVALID_OPERATION);
}

TEST_F(Events, InAnOutOfOrderQueueOnlyABarrierHoldsLaterCommandsBack) {
  const Queue queue = cl.newQueue(outOfOrder);
  const Event gate = userEvent();
  note(queue, 'a', {gate});
  const Event mark = marker(queue);
  check(waitFor(note(queue, 'b')));
  EXPECT_EQ(statusOf(mark), CL_QUEUED);
  check(submit(clEnqueueBarrierWithWaitList, queue));
  note(queue, 'c');
  check(clSetUserEventStatus(gate, CL_COMPLETE));
  check(clFinish(queue));
  EXPECT_EQ(order, "bac");
}

TEST_F(Events, WaitAcrossQueuesThatWereReleased) {
  const Event gate = userEvent();
  const Event first = note(cl.newQueue(), 'a', {gate});
  const Event second = note(cl.newQueue(), 'b', {first});
  check(clSetUserEventStatus(gate, CL_COMPLETE));
  check(waitFor(second));
  EXPECT_EQ(order, "ab");
}

TEST_F(Events, ABacklogOfLaunchesKeepsNoReleasedBufferAlive) {
  const Kernel count = cl.kernel("kernel void k(global int* p) { ++*p; }");
  Memory counter = cl.buffer<cl_int>(1);
  std::atomic<bool> isGone = false;
  check(clSetMemObjectDestructorCallback(
      counter, [](cl_mem, void* flag) { *static_cast<std::atomic<bool>*>(flag) = true; }, &isGone));
  for (int launch = 0; launch < 5000; ++launch)
    check(cl.enqueue(count, {{1}}, counter));
  EXPECT_EQ(cl.read<cl_int>(counter)[0], 5000);
  counter = {};
  EXPECT_TRUE(isGone);
}

TEST_F(Events, AFailureReachesDependantsAndCallbacksButNotLaterCommands) {
  const Event gate = userEvent();
  const Event first = note(cl.queue(), 'a', {gate});
  const Event behind = note(cl.queue(), 'b');
  const Event elsewhere = note(cl.newQueue(), 'c', {first});
  std::promise<cl_int> told;
  const auto tell = [](cl_event, cl_int status, void* promise) {
    static_cast<std::promise<cl_int>*>(promise)->set_value(status);
  };
  check(clSetEventCallback(elsewhere, CL_COMPLETE, tell, &told));
  check(clSetUserEventStatus(gate, -7));

  EXPECT_EQ(waitFor(behind), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
  EXPECT_THAT(cl.messages(), HasSubstr("clWaitForEvents"));
  EXPECT_LT(told.get_future().get(), 0);
  EXPECT_EQ(statusOf(gate), -7);
  EXPECT_NE(waitFor(note(cl.queue(), 'd', {first})), CL_SUCCESS);
  EXPECT_EQ(waitFor(note(cl.queue(), 'e')), CL_SUCCESS);
  EXPECT_EQ(order, "e");
}

TEST_F(Events, ReleasingAnUnsetUserEventFailsWhatWaitsForIt) {
  const Event orphan = marker(cl.queue(), {userEvent()});
  EXPECT_EQ(waitFor(orphan), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
}

TEST_F(Events, CallbacksComeInTheOrderOfTheStatuses) {
  const Event gate = userEvent();
  const Event command = marker(cl.queue(), {gate});
  std::vector<cl_int> seen;
  const auto record = [](cl_event, cl_int status, void* list) {
    static_cast<std::vector<cl_int>*>(list)->push_back(status);
  };
  for (const cl_int trigger : {CL_COMPLETE, CL_SUBMITTED, CL_RUNNING})
    check(clSetEventCallback(command, trigger, record, &seen));
  check(clSetUserEventStatus(gate, CL_COMPLETE));
  check(waitFor(marker(cl.queue())));
  check(clSetEventCallback(command, CL_RUNNING, record, &seen));
  EXPECT_THAT(seen, ElementsAre(CL_SUBMITTED, CL_RUNNING, CL_COMPLETE, CL_RUNNING));
}

TEST_F(Events, ACallbackMayEnqueueAndReleaseButNotWait) {
  const Event gate = userEvent();
  cl_event command = nullptr;
  cl_event waitList = gate;
  check(clEnqueueMarkerWithWaitList(cl.newQueue(), 1, &waitList, &command));
  const auto callback = [](cl_event event, cl_int, void* statuses) {
    auto* const queue = info<cl_command_queue>(clGetEventInfo, event, CL_EVENT_COMMAND_QUEUE);
    *static_cast<std::vector<cl_int>*>(statuses) = {submit(clEnqueueMarkerWithWaitList, queue),
                                                    clFinish(queue), clReleaseEvent(event)};
  };
  std::vector<cl_int> statuses;
  check(clSetEventCallback(command, CL_COMPLETE, callback, &statuses));
  check(clSetUserEventStatus(gate, CL_COMPLETE));
  check(waitFor(marker(cl.queue())));
  EXPECT_THAT(statuses, ElementsAre(CL_SUCCESS, CL_INVALID_OPERATION, CL_SUCCESS));
}

TEST_F(Events, ALongChainNeedsNoDeepStack) {
  const Event gate = userEvent();
  Event last = marker(cl.queue(), {gate});
  for (int i = 0; i < 200'000; ++i)
    last = marker(cl.queue(), {last});
  check(clSetUserEventStatus(gate, -1));
  EXPECT_EQ(waitFor(last), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
}

TEST_F(Events, ManyLaunchesLeaveMemoryFlat) {
  const Kernel kernel = cl.kernel("kernel void k(global int* p) { ++*p; }");
  const Memory count = cl.buffer<cl_int>(1);
  cl.run(kernel, {{1}}, count);
  const size_t before = mallinfo2().uordblks;
  for (int i = 1; i < 100'000; ++i)
    check(submit(clEnqueueTask, cl.queue(), kernel));
  EXPECT_LT(mallinfo2().uordblks, before + (8 << 20));
  EXPECT_THAT(cl.read<cl_int>(count), ElementsAre(100'000));
}

TEST_F(Events, ThreadsShareAQueueAndAProgram) {
  const Program program = cl.build("kernel void add(global int* p, int n) { *p += n; }");
  const Memory sum = cl.buffer<cl_int>(1);
  {
    std::vector<std::jthread> threads;
    for (cl_int n = 1; n <= 4; ++n)
      threads.emplace_back([&, n] {
        for (int i = 0; i < 200; ++i)
          cl.run(TestDevice::kernel(program, "add"), {{1}}, sum, n);
      });
  }
  EXPECT_THAT(cl.read<cl_int>(sum), ElementsAre(200 * (1 + 2 + 3 + 4)));
}

using SimulatedTime = Events;

TEST_F(SimulatedTime, IndependentTasksOverlapWhileUnitsAreFree) {
  const Kernel kernel = cl.kernel("kernel void k() {}");
  const Queue queue = cl.newQueue(outOfOrder);
  std::vector<Event> tasks(17);
  for (Event& task : tasks)
    task = after({}, clEnqueueTask, queue, kernel);
  const Event all = marker(queue);
  check(clFinish(queue));
  EXPECT_GT(endOf(tasks[0]), startOf(tasks[0]));
  EXPECT_EQ(startOf(tasks[15]), startOf(tasks[0]));
  EXPECT_EQ(startOf(tasks[16]), endOf(tasks[0]));
  EXPECT_EQ(endOf(all), endOf(tasks[16]));
}

TEST_F(SimulatedTime, TheHostsClockMovesOnlyWhenItSeesAnEnd) {
  const Kernel kernel = cl.kernel("kernel void k() {}");
  const auto task = [&] { return after({}, clEnqueueTask, cl.newQueue(outOfOrder), kernel); };
  const Event first = task();
  // The command has ended on the host once its callback came, but no call has said so.
  std::promise<void> ended;
  const auto tell = [](cl_event, cl_int, void* promise) {
    static_cast<std::promise<void>*>(promise)->set_value();
  };
  check(clSetEventCallback(first, CL_COMPLETE, tell, &ended));
  ended.get_future().wait();

  const Event unaware = task();
  check(waitFor(unaware));
  const Event aware = task();
  check(waitFor(aware));
  EXPECT_EQ(startOf(unaware), startOf(first));
  EXPECT_EQ(info<cl_ulong>(clGetEventProfilingInfo, aware, CL_PROFILING_COMMAND_QUEUED),
            endOf(unaware));
}

TEST_F(SimulatedTime, WhatACallbackCausesStartsAfterItsEvent) {
  const Kernel kernel = cl.kernel("kernel void k() {}");
  const auto task = [&](const std::vector<cl_event>& waitList = {}) {
    return after(waitList, clEnqueueTask, cl.newQueue(outOfOrder), kernel);
  };
  const auto call = [](cl_event, cl_int, void* action) {
    (*static_cast<std::packaged_task<Event()>*>(action))();
  };
  // The second is how PyOpenCL runs callbacks.
  for (const std::launch where : {std::launch::deferred, std::launch::async}) {
    const Event gate = userEvent();
    const Event released = task({gate});
    const Event cause = task();
    std::packaged_task<Event()> action([&] {
      return std::async(where,
                        [&] {
                          check(clSetUserEventStatus(gate, CL_COMPLETE));
                          return task();
                        })
          .get();
    });
    std::future<Event> outcome = action.get_future();
    check(clSetEventCallback(cause, CL_COMPLETE, call, &action));
    const Event enqueued = outcome.get();
    for (cl_event effect : {released.get(), enqueued.get()}) {
      check(waitFor(effect));
      EXPECT_EQ(startOf(effect), endOf(cause));
    }
  }
}

TEST_F(SimulatedTime, TransfersCostTheirBytesHoweverTheyAreAskedFor) {
  std::vector<char> bytes(1 << 20);
  const Memory buffer = cl.buffer(bytes);
  const auto lengthOf = [](const Event& event) {
    check(waitFor(event));
    return endOf(event) - startOf(event);
  };
  const cl_ulong whole = lengthOf(
      after({}, clEnqueueReadBuffer, cl.queue(), buffer, CL_FALSE, 0, bytes.size(), bytes.data()));
  EXPECT_LT(
      lengthOf(after({}, clEnqueueReadBuffer, cl.queue(), buffer, CL_FALSE, 0, 1, bytes.data())),
      whole);
  cl_mem handle = buffer;
  EXPECT_EQ(lengthOf(after({}, clEnqueueMigrateMemObjects, cl.queue(), 1, &handle,
                           CL_MIGRATE_MEM_OBJECT_HOST)),
            whole);
  cl_event map = nullptr;
  clEnqueueMapBuffer(cl.queue(), buffer, CL_FALSE, CL_MAP_READ, 0, bytes.size(), 0, nullptr, &map,
                     nullptr);
  EXPECT_EQ(lengthOf(Event(map)), whole);
}

TEST_F(SimulatedTime, IsGivenOnlyForCompleteCommandsOfProfilingQueues) {
  const Event gate = userEvent();
  const Event unprofiled = marker(cl.newQueue());
  check(waitFor(unprofiled));
  const Event pending = marker(cl.queue(), {gate});
  for (cl_event event : {gate.get(), unprofiled.get(), pending.get()})
    EXPECT_EQ(clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, 0, nullptr, nullptr),
              CL_PROFILING_INFO_NOT_AVAILABLE);
}

} // namespace
} // namespace mppasim::test
