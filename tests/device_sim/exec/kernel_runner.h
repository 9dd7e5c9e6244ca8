// Runs a batch of kernels in a process of its own, since settings and platforms are per process.
#pragma once

#include "tests/support/test_device.h"

#include <cstdint>
#include <map>
#include <string>
#include <variant>
#include <vector>

namespace mppasim::test {

/// A buffer's contents.
using Words = std::vector<std::uint32_t>;

struct SubBuffer {
  std::size_t parent = 0; ///< The index of an earlier argument.
  std::size_t originBytes = 0;
  std::size_t sizeBytes = 0;
};

using KernelArgument = std::variant<Words, SubBuffer, Local, std::uint32_t>;

struct KernelCall {
  std::string kernel;
  Range range;
  std::vector<KernelArgument> arguments;
};

struct Batch {
  std::string source;
  std::vector<KernelCall> calls;
  std::string options;
};

/// The counts and times of `--json`.
using Figures = std::map<std::string, std::uint64_t>;

struct CallResult {
  std::vector<Words> buffers; ///< By argument; empty for those that aren't whole buffers.
  std::string engine;
  Figures figures;
  std::vector<Figures> children; ///< The launches that the kernel made.
  std::vector<std::string> findings;
};

/// Environment variables.
using Variables = std::map<std::string, std::string>;

std::string describe(const Variables& variables);

/// Ways of running on the host that must change nothing.
std::vector<Variables> hostVariants();

/// Runs the calls in turn. Throws, naming the kernel, if one fails or crashes. The caller's own
/// process must never have used OpenCL.
std::vector<CallResult> runOnMppasim(const Batch& batch, Variables variables);

/// The same, but only `CallResult::buffers` is filled in. If MPPASIM_TEST_REFERENCES names a
/// folder, the results are kept there, for a host on which PoCL would be slow.
std::vector<CallResult> runOnPocl(const Batch& batch);

} // namespace mppasim::test
