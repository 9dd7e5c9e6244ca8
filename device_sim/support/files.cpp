#include "device_sim/support/files.h"

#include <fmt/format.h>

#include <random>

#include <fcntl.h>
#include <sys/stat.h>

namespace mppasim {

namespace fs = std::filesystem;

Descriptor openToRead(const fs::path& path, const std::string& name) {
  return {open(path.c_str(), O_RDONLY | O_CLOEXEC), name.empty() ? path.c_str() : name.c_str()};
}

Descriptor createFile(const fs::path& path) {
  const std::string name = "can't write " + path.string();
  if (path == "-")
    return {fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0), name.c_str()};
  // Opening /dev/stdout anew would wipe out what has been written to a file behind it.
  struct stat target{};
  struct stat stream{};
  if (stat(path.c_str(), &target) == 0)
    for (const int number : {STDOUT_FILENO, STDERR_FILENO})
      if (fstat(number, &stream) == 0 && stream.st_dev == target.st_dev &&
          stream.st_ino == target.st_ino)
        return {fcntl(number, F_DUPFD_CLOEXEC, 0), name.c_str()};
  return {open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, DEFFILEMODE), name.c_str()};
}

void refuseStandardOutput(const fs::path& path, std::string_view option) {
  if (path == "-")
    throw std::runtime_error(
        fmt::format("{} can't be standard output; write ./- if that is its name", option));
}

AtomicFile::AtomicFile(const fs::path& target, const std::string& name)
    : target_(target), file_(openDraft(name)) {}

AtomicFile::~AtomicFile() { unlink(draft_.c_str()); }

Descriptor AtomicFile::openDraft(const std::string& name) {
  struct stat older{.st_mode = DEFFILEMODE};
  const bool exists = stat(target_.c_str(), &older) == 0;
  // For a file that is protected from writing, this gives the error that a rename would not.
  if (exists && (!S_ISREG(older.st_mode) || access(target_.c_str(), W_OK) != 0))
    return {open(target_.c_str(), O_WRONLY | O_CLOEXEC), name.c_str()};

  target_ = fs::weakly_canonical(target_);
  std::random_device random;
  draft_ = target_.parent_path() / fmt::format(".{:x}{:x}{}", random(), random(), draftExtension);
  const mode_t mode = older.st_mode & ACCESSPERMS;
  Descriptor file(open(draft_.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, mode), name.c_str());
  if (exists) // The umask must not narrow the permissions that the older file had.
    fchmod(file.get(), mode);
  return file;
}

void AtomicFile::commit() const {
  if (!draft_.empty() && std::rename(draft_.c_str(), target_.c_str()) != 0)
    file_.fail();
}

void replaceFile(const fs::path& path, std::string_view bytes) {
  const AtomicFile output(path, "can't write " + path.string());
  output.file().write(bytes);
  output.commit();
}

void requireDistinctFiles(std::vector<fs::path> paths) {
  std::error_code ignored;
  std::erase_if(paths,
                [&](const fs::path& path) { return path.empty() || fs::is_other(path, ignored); });
  for (auto path = paths.begin(); path != paths.end(); ++path) {
    *path = fs::weakly_canonical(fs::absolute(*path));
    for (auto earlier = paths.begin(); earlier != path; ++earlier)
      if (*earlier == *path || fs::equivalent(*earlier, *path, ignored))
        throw std::runtime_error("'" + path->string() + "' is given for two different files");
  }
}

} // namespace mppasim
