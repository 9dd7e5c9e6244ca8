// The translator trusts its input, and may be built on another LLVM than ours. So it runs as a
// process of its own, whose time and memory are limited.
#include "runtime/compiler/spirv/translator.h"

#include "device_sim/support/descriptor.h"
#include "device_sim/support/text.h"

#include <fmt/format.h>

#include <stdexcept>

#include <spawn.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>

namespace mppasim::compiler {
namespace {

constexpr rlim_t translatorBytes = rlim_t{4} << 30;
/// It needs a second or two for each MiB.
rlim_t translatorSeconds(std::size_t size) { return 10 + (size >> 17); }

Descriptor fileInMemory() { return {memfd_create("spirv", MFD_CLOEXEC), "a file in memory"}; }

void rewind(const Descriptor& file) {
  if (lseek(file.get(), 0, SEEK_SET) != 0)
    file.fail();
}

pid_t startTranslator(const std::array<Descriptor, 3>& streams) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int stream = 0; stream < std::ssize(streams); ++stream)
    posix_spawn_file_actions_adddup2(&actions, streams[stream].get(), stream);
  const char* words[] = {MPPASIM_SPIRV_TRANSLATOR,
                         "-r",
                         "--spirv-target-env=CL2.0",
                         "--spirv-gen-kernel-arg-name-md",
                         "/proc/self/fd/0",
                         "-o",
                         "-",
                         nullptr};
  const char* environment[] = {"LLVM_DISABLE_SYMBOLIZATION=1", nullptr};
  pid_t process = 0;
  const int error = posix_spawn(&process, words[0], &actions, nullptr, const_cast<char**>(words),
                                const_cast<char**>(environment));
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0)
    throw std::system_error(error, std::generic_category(),
                            fmt::format("can't start the SPIR-V translator, {}", words[0]));
  return process;
}

} // namespace

std::string runTranslator(std::string_view spirv) {
  const std::array streams{fileInMemory(), fileInMemory(), fileInMemory()};
  const auto& [input, output, errors] = streams;
  input.write(spirv);
  rewind(input);
  const pid_t process = startTranslator(streams);
  for (const auto& [resource, most] : {std::pair(RLIMIT_CPU, translatorSeconds(spirv.size())),
                                       {RLIMIT_AS, translatorBytes},
                                       {RLIMIT_CORE, 0}}) {
    const rlimit limit{most, most};
    prlimit(process, resource, &limit, nullptr);
  }
  // The program may reap its children itself, so the output tells how it went and not the status.
  while (waitpid(process, nullptr, 0) < 0 && errno == EINTR)
    ;
  rewind(output);
  if (std::string bitcode = output.read(); !bitcode.empty())
    return bitcode;

  rewind(errors);
  const std::string complaint = errors.read(500);
  const std::string_view gist =
      trimmed(std::string_view(complaint).substr(0, complaint.find('\n')));
  const bool hasCrashed =
      gist.empty() || gist.starts_with("PLEASE submit") || gist.ends_with("failed.");
  throw std::runtime_error(
      fmt::format("the SPIR-V module is damaged, or needs what the device lacks: {}",
                  hasCrashed ? "the translator gave up on it" : gist));
}

} // namespace mppasim::compiler
