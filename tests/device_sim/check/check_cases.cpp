// An ordinary OpenCL program that runs one side of each pair:
//
//     check_cases defect|correct|list [NAME...]
//     check_cases leak
//
// Before each it prints "== NAME LINE EXPECTATION" on stderr.
//
// In cases/*.cl, `PICK(wrong, right)` makes each kernel a pair. The comment `// <- HEADLINE: TEXT`
// marks the line of the finding, in the kernel or in a function just before it. The range is 32/16
// unless the kernel's first line ends in `// range GLOBAL/LOCAL`. A parameter's name chooses its
// argument.
#include "tests/device_sim/check/check_cases.h"

#include "tests/support/calls.h"
#include "tests/support/process.h"

#include <algorithm>
#include <array>
#include <cstdio>
#include <numeric>
#include <sstream>
#include <utility>

namespace mppasim::test {
namespace {

constexpr std::size_t caseBufferSize = 256;

class CaseArguments {
public:
  CaseArguments(const TestDevice& cl, cl_kernel kernel) : cl_(cl), kernel_(kernel) {
    std::iota(counting_.begin(), counting_.end(), 0);
    for (cl_uint i = 0; i < info<cl_uint>(clGetKernelInfo, kernel, CL_KERNEL_NUM_ARGS); ++i)
      set(i, infoText(clGetKernelArgInfo, kernel, i, CL_KERNEL_ARG_NAME));
  }
  ~CaseArguments() {
    for (void* pointer : svm_)
      clSVMFree(cl_.context(), pointer);
  }
  CaseArguments(const CaseArguments&) = delete;
  CaseArguments& operator=(const CaseArguments&) = delete;

private:
  void set(cl_uint index, const std::string& name) {
    if (name == "zero" || name == "sixteen")
      setArgument(kernel_, index, name == "zero" ? 0 : 16);
    else if (name == "none")
      setArgument(kernel_, index, nullptr);
    else if (name == "svm")
      setSvm(index);
    else if (info<cl_uint>(clGetKernelArgInfo, kernel_, index, CL_KERNEL_ARG_ADDRESS_QUALIFIER) ==
             CL_KERNEL_ARG_ADDRESS_LOCAL)
      setArgument(kernel_, index, Local{64});
    else
      setArgument(kernel_, index,
                  name == "alias" ? objects_.back() : objects_.emplace_back(makeObject(name)));
  }

  cl_mem makeObject(const std::string& name) {
    if (name == "image") {
      const cl_image_format format{CL_RGBA, CL_FLOAT};
      const cl_image_desc shape{CL_MEM_OBJECT_IMAGE2D, 4, 4};
      return clCreateImage(cl_.context(), CL_MEM_COPY_HOST_PTR, &format, &shape, zeros_.data(),
                           nullptr);
    }
    if (name == "part") {
      const cl_buffer_region firstHalf{0, caseBufferSize / 2};
      return clCreateSubBuffer(objects_.emplace_back(makeObject("whole")), 0,
                               CL_BUFFER_CREATE_TYPE_REGION, &firstHalf, nullptr);
    }
    if (name == "fresh")
      return clCreateBuffer(cl_.context(), 0, caseBufferSize, nullptr, nullptr);
    const cl_mem_flags access = name == "readOnly"    ? CL_MEM_READ_ONLY
                                : name == "writeOnly" ? CL_MEM_WRITE_ONLY
                                                      : 0;
    return clCreateBuffer(cl_.context(), access | CL_MEM_COPY_HOST_PTR, caseBufferSize,
                          name == "in" ? counting_.data() : zeros_.data(), nullptr);
  }

  /// It starts with pointers to an allocation that was never written, and to one that was freed.
  void setSvm(cl_uint index) {
    std::array<void*, caseBufferSize / sizeof(void*)> node{};
    for (int i = 0; i < 3; ++i)
      svm_.push_back(clSVMAlloc(cl_.context(), CL_MEM_READ_WRITE, caseBufferSize, 0));
    check(svm_[0] == nullptr ? CL_INVALID_OPERATION : CL_SUCCESS);
    node[0] = svm_[1];
    node[1] = svm_[2];
    clSVMFree(cl_.context(), svm_.back());
    svm_.pop_back();
    check(clEnqueueSVMMemcpy(cl_.queue(), CL_TRUE, svm_[0], node.data(), sizeof node, 0, nullptr,
                             nullptr));
    check(clSetKernelArgSVMPointer(kernel_, index, svm_[0]));
    check(clSetKernelExecInfo(kernel_, CL_KERNEL_EXEC_INFO_SVM_PTRS, sizeof(void*), &svm_[1]));
  }

  const TestDevice& cl_;
  cl_kernel kernel_;
  std::array<cl_int, caseBufferSize / sizeof(cl_int)> zeros_{};
  std::array<cl_int, caseBufferSize / sizeof(cl_int)> counting_{};
  std::vector<Memory> objects_;
  std::vector<void*> svm_;
};

/// Empty if the mark isn't there.
std::string textAfter(const std::string& line, std::string_view mark) {
  const std::size_t at = line.find(mark);
  return at == std::string::npos ? "" : line.substr(at + mark.size());
}

/// "8x8/4x4"
Range parseCaseRange(const std::string& text) {
  std::istringstream stream(text.empty() ? "32/16" : text);
  Range range;
  std::vector<std::size_t>* sizes = &range.global;
  for (std::size_t size = 0; stream >> size; sizes = stream.get() == '/' ? &range.local : sizes)
    sizes->push_back(size);
  return range;
}

/// Built when its first case runs.
class CaseFile {
public:
  explicit CaseFile(const std::filesystem::path& path) : source_(readFile(path)) {}

  [[nodiscard]] const std::string& source() const { return source_; }

  void run(const TestDevice& cl, bool hasDefect, const std::string& name, const Range& range) {
    if (program_ == nullptr) {
      const std::string options = textAfter(source_.substr(0, source_.find('\n')), "// options:");
      program_ = cl.build(
          source_, options + " -w -cl-kernel-arg-info -DPICK(a,b)=" + (hasDefect ? "a" : "b"));
    }
    Queue forChildren;
    if (source_.find("enqueue_kernel") != std::string::npos)
      forChildren = defaultQueueOn(cl);
    const Kernel kernel = TestDevice::kernel(program_, name);
    const CaseArguments arguments(cl, kernel);
    if (const cl_int status = cl.enqueue(kernel, range);
        !hasDefect || status != CL_OUT_OF_RESOURCES)
      check(status);
    check(clFinish(cl.queue()));
  }

private:
  std::string source_;
  Program program_;
};

void addKernelCases(const std::filesystem::path& path, std::vector<CheckCase>& cases) {
  const auto file = std::make_shared<CaseFile>(path);
  std::istringstream lines(file->source());
  CheckCase next;
  unsigned number = 0;
  for (std::string line; ++number, std::getline(lines, line);) {
    if (const std::string rest = textAfter(line, "kernel void "); !rest.empty()) {
      next.name = rest.substr(0, rest.find('('));
      next.run = [file, name = next.name, range = parseCaseRange(textAfter(line, "// range "))](
                     const TestDevice& cl, bool hasDefect) {
        file->run(cl, hasDefect, name, range);
      };
    }
    if (const std::string expectation = textAfter(line, "// <- "); !expectation.empty()) {
      next.line = number;
      next.expectation = expectation;
    }
    if (next.run && next.line != 0)
      cases.push_back(std::exchange(next, {}));
  }
}

int runCases(const std::string& side, const std::vector<std::string>& wanted) {
  const std::unique_ptr<TestDevice> cl = side == "list" ? nullptr : std::make_unique<TestDevice>();
  if (side == "leak") {
    for (int i = 0; i < 2; ++i)
      clRetainMemObject(cl->buffer<cl_int>(1));
    return 0;
  }
  std::vector<CheckCase> cases;
  for (const char* file : {"bounds", "races", "divergence", "uninitialized", "opencl2", "children"})
    addKernelCases(std::string(CHECK_CASES "/") + file + ".cl", cases);
  std::ranges::copy(hostCases(), std::back_inserter(cases));

  int status = 0;
  for (const CheckCase& pair : cases) {
    if (!wanted.empty() && std::ranges::count(wanted, pair.name) == 0)
      continue;
    std::fprintf(stderr, "== %s %u %s\n", pair.name.c_str(), pair.line, pair.expectation.c_str());
    try {
      if (cl)
        pair.run(*cl, side == "defect");
    } catch (const std::exception& error) {
      std::fprintf(stderr, "can't run: %s\n", error.what());
      status = 3;
    }
  }
  std::fputs("== end\n", stderr);
  return status;
}

} // namespace
} // namespace mppasim::test

int main(int argc, char** argv) {
  return argc < 2 ? 2 : mppasim::test::runCases(argv[1], {argv + 2, argv + argc});
}
