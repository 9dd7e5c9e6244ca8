#include "tests/runtime/api/api_test.h"

#include <atomic>
#include <span>

#include <sched.h>

namespace mppasim::test {
namespace {

constexpr cl_svm_mem_flags coarse = CL_MEM_READ_WRITE;
constexpr cl_svm_mem_flags fine = coarse | CL_MEM_SVM_FINE_GRAIN_BUFFER | CL_MEM_SVM_ATOMICS;

struct ListNode {
  ListNode* next;
  cl_long value;
};

class Svm : public ApiTest {
protected:
  ~Svm() override {
    for (void* pointer : live_)
      clSVMFree(cl.context(), pointer);
  }

  template <typename T>
  std::span<T> allocate(std::size_t count, cl_svm_mem_flags flags = fine) {
    live_.push_back(clSVMAlloc(cl.context(), flags, count * sizeof(T), 0));
    return {static_cast<T*>(live_.back()), count};
  }

  void free(void* pointer) {
    std::erase(live_, pointer);
    clSVMFree(cl.context(), pointer);
  }

  Kernel kernelOn(const std::string& source, std::initializer_list<const void*> pointers) {
    Kernel kernel = cl.kernel(source, "-cl-std=CL2.0");
    for (cl_uint index = 0; const void* pointer : pointers)
      check(clSetKernelArgSVMPointer(kernel, index++, pointer));
    return kernel;
  }

  static cl_ulong lengthOf(const Event& event) {
    check(waitFor(event));
    return endOf(event) - startOf(event);
  }

private:
  std::vector<void*> live_;
};

constexpr const char* listSum = R"(
  typedef struct Node { global struct Node* next; long value; } Node;
  kernel void sum(global Node* head, global long* total) {
    for (global Node* node = head; node; node = node->next)
      total[get_global_id(0)] += node->value;
  })";

TEST_F(Svm, KernelsFollowTheHostsPointersAcrossAllocations) {
  ListNode* head = nullptr;
  for (cl_long value = 1; value <= 1000; ++value)
    head = &(allocate<ListNode>(1)[0] = {head, value});
  const std::span total = allocate<cl_long>(16);
  cl.run(kernelOn(listSum, {head, total.data()}), {{16}});
  EXPECT_THAT(std::vector(total.begin(), total.end()), Each(1000 * 1001 / 2));
}

TEST_F(Svm, TheHostFollowsAKernelsPointers) {
  const std::span nodes = allocate<ListNode>(32);
  cl.run(kernelOn("kernel void k(global ulong2* n) { size_t i = get_global_id(0);"
                  "  n[i] = (ulong2)(i ? (ulong)&n[i - 1] : 0, i); }",
                  {nodes.data()}),
         {{32}});
  cl_long total = 0;
  for (const ListNode* node = &nodes.back(); node != nullptr; node = node->next)
    total += node->value;
  EXPECT_EQ(total, 31 * 32 / 2);
}

TEST_F(Svm, AnArgumentInsideAnAllocationHasAllOfItsBounds) {
  const std::span numbers = allocate<cl_int>(16);
  const std::span next = allocate<cl_int>(16);
  cl.run(kernelOn("kernel void k(global int* p) { int i = get_global_id(0); p[i - 8] = i; }",
                  {&numbers[4]}),
         {{32}});
  EXPECT_THAT(std::vector(numbers.begin(), numbers.end()),
              ElementsAre(4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19));
  EXPECT_THAT(std::vector(next.begin(), next.end()), Each(0));
}

TEST_F(Svm, AFreedPointerIsAnErrorWhereverItIsUsed) {
  ListNode* gone = &(allocate<ListNode>(1)[0] = {nullptr, 100});
  ListNode* head = &(allocate<ListNode>(1)[0] = {gone, 1});
  const std::span total = allocate<cl_long>(1);
  const Kernel direct = kernelOn(listSum, {gone, total.data()});
  free(gone);
  allocate<ListNode>(1)[0] = {nullptr, 100}; // It must not take the freed one's place.

  EXPECT_EQ(cl.enqueue(direct, {{1}}), CL_INVALID_KERNEL_ARGS);
  EXPECT_THAT(cl.messages(), HasSubstr("argument 0 ('head') of kernel 'sum' points to SVM that "
                                       "has been freed"));
  EXPECT_EQ(clSetKernelArgSVMPointer(direct, 0, gone), CL_INVALID_ARG_VALUE);
  EXPECT_EQ(submit(clEnqueueSVMMemcpy, cl.queue(), CL_TRUE, head, gone, 8), CL_INVALID_VALUE);
  EXPECT_EQ(submit(clEnqueueSVMMap, cl.queue(), CL_TRUE, CL_MAP_READ, gone, 8), CL_INVALID_VALUE);
  clSVMFree(cl.context(), gone);
  EXPECT_THAT(cl.messages(), HasSubstr("clSVMFree: CL_INVALID_VALUE"));

  testing::internal::CaptureStderr();
  cl.run(kernelOn(listSum, {head, total.data()}), {{1}});
  EXPECT_THAT(testing::internal::GetCapturedStderr(), HasSubstr("no SVM allocation that is still"));
  EXPECT_EQ(total[0], 1);
}

TEST_F(Svm, RefusesWhatTheSpecificationForbids) {
  EXPECT_EQ(clSVMAlloc(cl.context(), CL_MEM_SVM_ATOMICS, 8, 0), nullptr);
  EXPECT_EQ(clSVMAlloc(cl.context(), coarse, 0, 0), nullptr);
  EXPECT_EQ(clSVMAlloc(cl.context(), coarse, 8, 3), nullptr);
  EXPECT_EQ(clSVMAlloc(cl.context(), coarse, std::size_t{2} << 30, 0), nullptr);
  char* bytes = allocate<char>(64, coarse).data();
  EXPECT_EQ(submit(clEnqueueSVMMemcpy, cl.queue(), CL_TRUE, bytes, bytes + 8, 16),
            CL_MEM_COPY_OVERLAP);
  EXPECT_EQ(submit(clEnqueueSVMMemFill, cl.queue(), bytes + 32, "abcd", 4, 36), CL_INVALID_VALUE);
  EXPECT_EQ(submit(clEnqueueSVMUnmap, cl.queue(), bytes), CL_INVALID_VALUE);
  const cl_int onStack = 0;
  EXPECT_EQ(clSetKernelArgSVMPointer(kernelOn(listSum, {}), 0, &onStack), CL_INVALID_ARG_VALUE);
}

TEST_F(Svm, ABufferOverAnAllocationSharesItsAddresses) {
  const std::span words = allocate<cl_ulong>(64);
  const Memory buffer = create(clCreateBuffer, cl.context(), CL_MEM_USE_HOST_PTR, 64, &words[16]);
  EXPECT_TRUE(info<cl_bool>(clGetMemObjectInfo, buffer, CL_MEM_USES_SVM_POINTER));
  EXPECT_EQ(info<cl_mem>(clGetMemObjectInfo, buffer, CL_MEM_ASSOCIATED_MEMOBJECT), nullptr);
  cl.run(cl.kernel("kernel void k(global ulong* p) { *p = (ulong)p; }"), {{1}}, buffer);
  EXPECT_EQ(words[16], reinterpret_cast<std::uintptr_t>(&words[16]));
}

TEST_F(Svm, APointerCrossesIntoASubBufferThatIsAnArgumentToo) {
  const std::span words = allocate<cl_int>(96);
  const Memory whole = create(clCreateBuffer, cl.context(), CL_MEM_USE_HOST_PTR, 384, words.data());
  const auto part = [&](std::size_t origin) {
    const cl_buffer_region region{origin, 128};
    return create(clCreateSubBuffer, whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &region);
  };
  cl.run(cl.kernel("kernel void k(global int* a, global int* b) { a[32] = a[64] = 1; }"), {{1}},
         part(0), part(128));
  EXPECT_EQ(words[32], 1);
  EXPECT_EQ(words[64], 0);
}

TEST_F(Svm, CoarseGrainedMemoryCrossesTheLinkAsABufferDoes) {
  constexpr std::size_t size = 1 << 20;
  std::vector<char> host(size, 7);
  const Memory buffer = cl.buffer<char>(size);
  const cl_ulong transfer =
      lengthOf(after({}, clEnqueueWriteBuffer, cl.queue(), buffer, CL_TRUE, 0, size, host.data()));

  for (const auto [flags, cost] : {std::pair(coarse, transfer), std::pair(fine, cl_ulong{0})}) {
    char* shared = allocate<char>(size, flags).data();
    EXPECT_EQ(
        lengthOf(after({}, clEnqueueSVMMemcpy, cl.queue(), CL_TRUE, shared, host.data(), size)),
        cost);
    EXPECT_EQ(lengthOf(after({}, clEnqueueSVMMap, cl.queue(), CL_TRUE, CL_MAP_WRITE, shared, size)),
              cost);
    EXPECT_EQ(shared[size - 1], 7);
    EXPECT_EQ(lengthOf(after({}, clEnqueueSVMUnmap, cl.queue(), shared)), cost);
  }
}

TEST_F(Svm, AFineGrainedPageCrossesTheLinkDuringTheLaunch) {
  // A byte of each page: the 16 units' links together are faster than the host's.
  constexpr std::size_t pages = 4096;
  constexpr std::size_t size = pages * 8192;
  const char* source = "kernel void k(global char* p, global char* out) {"
                       "  if (p[get_global_id(0) * 8192]) *out = 1; }";
  char* out = allocate<char>(1, coarse).data();
  char* inDdr = allocate<char>(size, coarse).data();
  const cl_ulong transfer =
      lengthOf(after({}, clEnqueueSVMMap, cl.queue(), CL_TRUE, CL_MAP_READ, inDdr, size));
  check(submit(clEnqueueSVMUnmap, cl.queue(), inDdr));

  EXPECT_LT(lengthOf(cl.run(kernelOn(source, {inDdr, out}), {{pages}})), transfer);
  // The pages now pass through the DDR twice, at 12.8 GB/s, which takes longer than the link does.
  constexpr cl_ulong launchLatency = 20'000;
  constexpr cl_ulong throughDdr = 2 * size * 10 / 128;
  EXPECT_GT(throughDdr, transfer);
  EXPECT_EQ(lengthOf(cl.run(kernelOn(source, {allocate<char>(size).data(), out}), {{pages}})),
            launchLatency + throughDdr);
}

TEST_F(Svm, TheHostTalksToARunningKernelAndItsChildren) {
  const Queue onDevice = defaultQueueOn(cl);
  const std::span flags = allocate<cl_int>(2);
  const Kernel controller = kernelOn(R"(
    kernel void controller(global atomic_int* flags) {
      for (int round = 1; round <= 5; ++round) {
        while (atomic_load(&flags[0]) != round) {}
        enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_NO_WAIT, ndrange_1D(64),
                       ^{ atomic_fetch_add(&flags[1], round); });
      }
    })",
                                     {flags.data()});
  check(cl.enqueue(controller, {{1}}));
  for (cl_int round = 1, sum = 0; round <= 5; ++round) {
    std::atomic_ref(flags[0]).store(round);
    for (sum += 64 * round; std::atomic_ref(flags[1]) != sum;)
      sched_yield();
  }
  check(clFinish(cl.queue()));
  EXPECT_EQ(flags[1], 64 * 15);
}

TEST_F(Svm, ProgramScopeVariablesLastUntilTheNextBuild) {
  const Program program = cl.build(R"(
    constant int primes[] = {2, 3, 5, 7};
    global int counts[2] = {10, 20};
    global int* global current = &counts[1];
    constant int* global prime;
    kernel void step() { static global int calls; *current += ++calls; prime = &primes[calls]; }
    kernel void show(global int* out) { out[0] = counts[1]; out[1] = prime ? *prime : 0; })",
                                   "-cl-std=CL2.0");
  const Memory out = cl.buffer<cl_int>(2);
  cl.run(TestDevice::kernel(program, "step"), {{1}});
  cl.run(TestDevice::kernel(program, "step"), {{1}});
  cl.run(TestDevice::kernel(program, "show"), {{1}}, out);
  EXPECT_THAT(cl.read<cl_int>(out), ElementsAre(23, 5));
  EXPECT_EQ(info<std::size_t>(clGetProgramBuildInfo, program, cl.device(),
                              CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE),
            8 + 8 + 8 + 4);

  check(clBuildProgram(program, 0, nullptr, "-cl-std=CL2.0", nullptr, nullptr));
  cl.run(TestDevice::kernel(program, "show"), {{1}}, out);
  EXPECT_THAT(cl.read<cl_int>(out), ElementsAre(20, 0));
}

} // namespace
} // namespace mppasim::test
