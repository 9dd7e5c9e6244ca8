#include "apps/common/files.h"

#include "apps/common/error.h"

#include <sys/stat.h>

#include <atomic>
#include <csignal>

namespace mppasim::apps {
namespace {

std::atomic<const char*> unfinishedFile = nullptr;

void removeUnfinishedFile(int signal) {
  if (const char* path = unfinishedFile.load())
    unlink(path);
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

bool isSameRegularFileOrPipe(const std::string& first, const std::string& second) {
  struct stat a = {};
  struct stat b = {};
  return stat(first.c_str(), &a) == 0 && stat(second.c_str(), &b) == 0 && !S_ISCHR(a.st_mode) &&
         a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

std::string checkedOutput(const std::string& path, const std::vector<std::string>& inputs) {
  for (const std::string& input : inputs)
    if (isSameRegularFileOrPipe(path, input))
      throw Error("the output {} would replace the input {}", path, input);
  if (path == "-" || isSameRegularFileOrPipe(path, "/dev/stdout"))
    throw Error("the output {} is standard output, which carries the report", path);
  return path;
}

} // namespace

Descriptor openInput(const std::string& path) {
  if (std::error_code ignored; std::filesystem::is_directory(path, ignored))
    throw Error("cannot read {}: it is a directory", path);
  return openToRead(path, "cannot read " + path);
}

std::string readFile(const std::string& path) {
  constexpr std::size_t limitInMiB = 64;
  std::string contents = openInput(path).read((limitInMiB << 20) + 1);
  if (contents.size() > limitInMiB << 20)
    throw Error("{} is larger than the limit of {} MiB", path, limitInMiB);
  return contents;
}

OutputFile::OutputFile(const std::string& path, const std::vector<std::string>& inputs)
    : output_(checkedOutput(path, inputs), "cannot write " + path) {
  unfinishedFile = output_.draft().c_str();
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGXFSZ})
    if (std::signal(signal, removeUnfinishedFile) == SIG_IGN)
      std::signal(signal, SIG_IGN);
}

OutputFile::~OutputFile() { unfinishedFile = nullptr; }

void OutputFile::commit(std::string_view lastBytes) {
  file().write(lastBytes);
  if (!output_.draft().empty() && fsync(file().get()) != 0)
    file().fail();
  output_.commit();
}

} // namespace mppasim::apps
