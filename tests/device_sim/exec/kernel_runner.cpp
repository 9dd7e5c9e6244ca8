#include "tests/device_sim/exec/kernel_runner.h"

#include "tests/support/calls.h"
#include "tests/support/process.h"

#include <nlohmann/json.hpp>

#include <array>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <fstream>

#include <sys/wait.h>
#include <unistd.h>

namespace mppasim::test {
namespace {

Memory makeSubBuffer(cl_mem parent, const SubBuffer& part) {
  const cl_buffer_region region{part.originBytes, part.sizeBytes};
  cl_int status = CL_SUCCESS;
  Memory buffer(clCreateSubBuffer(parent, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, &status));
  check(status);
  return buffer;
}

/// Appends the final contents of the call's buffers to `results`.
void runCall(const TestDevice& cl, cl_program program, const KernelCall& call,
             std::ostream& results) {
  const Kernel kernel = TestDevice::kernel(program, call.kernel);
  std::vector<Memory> buffers(call.arguments.size());
  for (cl_uint i = 0; i < call.arguments.size(); ++i) {
    const KernelArgument& argument = call.arguments[i];
    if (const auto* words = std::get_if<Words>(&argument))
      setArgument(kernel, i, buffers[i] = cl.buffer(*words));
    else if (const auto* part = std::get_if<SubBuffer>(&argument))
      setArgument(kernel, i, buffers[i] = makeSubBuffer(buffers[part->parent], *part));
    else if (const auto* local = std::get_if<Local>(&argument))
      setArgument(kernel, i, *local);
    else
      setArgument(kernel, i, std::get<std::uint32_t>(argument));
  }
  cl.run(kernel, call.range);

  for (std::size_t i = 0; i < buffers.size(); ++i)
    if (std::holds_alternative<Words>(call.arguments[i])) {
      const std::vector<char> bytes = cl.read<char>(buffers[i]);
      results.write(bytes.data(), static_cast<std::streamsize>(bytes.size()));
    }
}

/// The child's whole life. It keeps a note of what it is doing, in case it crashes.
int runBatch(const Batch& batch, const ScratchFolder& folder) {
  std::string step = "building";
  try {
    writeFile(folder / "step", step);
    const TestDevice cl;
    const Program program = cl.build(batch.source, batch.options);
    const Queue onDevice =
        batch.source.find("enqueue_kernel") == std::string::npos ? Queue() : defaultQueueOn(cl);
    std::ofstream results(folder / "buffers", std::ios::binary);
    for (const KernelCall& call : batch.calls) {
      writeFile(folder / "step", step = "running " + call.kernel);
      runCall(cl, program, call, results);
    }
    writeFile(folder / "step", "exiting");
    return EXIT_SUCCESS;
  } catch (const std::exception& error) {
    writeFile(folder / "step", step + ": " + error.what());
    return EXIT_FAILURE;
  }
}

void runInChild(const Batch& batch, const Variables& variables, const ScratchFolder& folder,
                const std::string& label) {
  std::fflush(nullptr);
  const pid_t child = fork();
  if (child == 0) {
    for (const auto& [name, value] : variables)
      setenv(name.c_str(), value.c_str(), 1);
    std::exit(runBatch(batch, folder));
  }
  int status = 0;
  if (child < 0 || waitpid(child, &status, 0) < 0)
    throw std::runtime_error("can't start a process");
  if (status != 0)
    throw std::runtime_error(label + ": " +
                             (WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "failure") +
                             " while " + readFile(folder / "step"));
}

std::vector<CallResult> readBuffers(const Batch& batch, const std::string& file) {
  std::ifstream bytes(file, std::ios::binary);
  bytes.exceptions(std::ios::failbit);
  std::vector<CallResult> results(batch.calls.size());
  for (std::size_t i = 0; i < results.size(); ++i)
    for (const KernelArgument& argument : batch.calls[i].arguments) {
      const auto* initial = std::get_if<Words>(&argument);
      Words& words = results[i].buffers.emplace_back(initial == nullptr ? 0 : initial->size());
      bytes.read(reinterpret_cast<char*>(words.data()),
                 static_cast<std::streamsize>(words.size() * sizeof(words[0])));
    }
  return results;
}

/// Of all that decides the results. It is the same on every host.
std::size_t digestOf(const Batch& batch) {
  nlohmann::json all{batch.source, batch.options};
  for (const KernelCall& call : batch.calls) {
    all.push_back({call.kernel, call.range.global, call.range.local, call.range.offset});
    for (const KernelArgument& argument : call.arguments)
      if (const auto* words = std::get_if<Words>(&argument))
        all.push_back(*words);
      else if (const auto* number = std::get_if<std::uint32_t>(&argument))
        all.push_back(*number);
  }
  return std::hash<std::string>()(all.dump());
}

Figures figuresOf(const nlohmann::json& launch) {
  Figures figures;
  for (const char* name : {"start_ns", "simulated_ns", "stalled_ns", "page_faults", "write_backs",
                           "prefetches", "global_atomics", "bytes_in", "bytes_out", "units_used"})
    figures[name] = launch.at(name);
  return figures;
}

} // namespace

std::string describe(const Variables& variables) {
  std::string text;
  for (const auto& [name, value] : variables)
    text += (text.empty() ? "" : " ") + name + '=' + value;
  return text;
}

std::vector<Variables> hostVariants() {
  std::vector<Variables> variants{Variables{{"MPPASIM_THREADS", "1"}}};
#ifdef __x86_64__
  variants.push_back(Variables{{"MPPASIM_JIT_CPU", "x86-64"}});
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
    variants.push_back(Variables{{"MPPASIM_JIT_CPU", "haswell"}});
    variants.push_back(Variables{{"MPPASIM_JIT_CPU", "skylake"}}); // It has a fast gather.
  }
  if (__builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw") &&
      __builtin_cpu_supports("avx512dq"))
    variants.push_back(Variables{{"MPPASIM_JIT_CPU", "skylake-avx512"}});
#endif
  return variants;
}

std::vector<CallResult> runOnMppasim(const Batch& batch, Variables variables) {
  const ScratchFolder folder;
  const std::string label = describe(variables);
  // These don't replace the caller's. The empty ones hide the user's.
  variables.insert({{"OCL_ICD_VENDORS", MPPASIM_ICD},
                    {"MPPASIM_JSON", folder / "run.json"},
                    {"MPPASIM_TIMEOUT", "60s"},
                    {"MPPASIM_DEVICE", ""},
                    {"MPPASIM_SET", ""},
                    {"MPPASIM_RUN_FOLDER", ""}});
  runInChild(batch, variables, folder, label);
  std::vector<CallResult> results = readBuffers(batch, folder / "buffers");

  const nlohmann::json run = nlohmann::json::parse(readFile(folder / "run.json"));
  const nlohmann::json& launches = run.at("launches");
  for (std::size_t i = 0, next = 0; i < results.size(); ++i) {
    const nlohmann::json& launch = launches.at(next++);
    results[i].engine = launch.at("engine");
    results[i].figures = figuresOf(launch);
    for (; next < launches.size() && launches[next].at("sequence") == launch.at("sequence"); ++next)
      results[i].children.push_back(figuresOf(launches[next]));
    for (const nlohmann::json& finding : run.at("findings"))
      if (finding.at("kernel") == batch.calls[i].kernel)
        results[i].findings.push_back(finding.dump());
  }
  return results;
}

std::vector<CallResult> runOnPocl(const Batch& batch) {
  const ScratchFolder folder;
  const char* kept = std::getenv("MPPASIM_TEST_REFERENCES");
  const std::filesystem::path file = std::filesystem::path(kept != nullptr ? kept : folder.path()) /
                                     std::to_string(digestOf(batch));
  if (!std::filesystem::exists(file)) {
    runInChild(batch,
               {{"OCL_ICD_VENDORS", POCL_ICD},
                {"POCL_CACHE_DIR", folder / "cache"},
                {"POCL_WORK_GROUP_METHOD", "loops"}},
               folder, "PoCL");
    std::filesystem::copy_file(folder / "buffers", file);
  }
  return readBuffers(batch, file);
}

} // namespace mppasim::test
