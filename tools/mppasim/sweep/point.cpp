#include "device_sim/support/files.h"
#include "tools/mppasim/launch/launcher.h"
#include "tools/mppasim/subcommands.h"
#include "tools/mppasim/sweep/point_folder.h"

#include <cstdlib>

#include <fcntl.h>

namespace mppasim::tools {
namespace {

/// Gives a standard stream another file for a while.
class Redirection {
public:
  Redirection(int stream, const Descriptor& file)
      : stream_(stream), original_(fcntl(stream, F_DUPFD_CLOEXEC, 3), "a standard stream") {
    dup2(file.get(), stream);
  }
  ~Redirection() { dup2(original_.get(), stream_); }
  Redirection(const Redirection&) = delete;
  Redirection& operator=(const Redirection&) = delete;

private:
  int stream_;
  Descriptor original_;
};

} // namespace

Ending pointMain(CommandLine& line) {
  std::filesystem::path path;
  line.positional("folder", &path, "A point's folder, as mppasim sweep --list gives it");
  line.parse();

  const PointFolder folder(path);
  const PointJob job = folder.job();
  if (chdir(job.directory.c_str()) != 0)
    throw std::system_error(errno, std::generic_category(), job.directory);
  // The point's device already has these changes, under those of `--vary`.
  unsetenv("MPPASIM_SET");
  unsetenv(config::execModeVariable);
  unsetenv("MPPASIM_JSON");
  // Whoever starts points, such as GNU parallel, usually starts one for each core.
  setDefaultThreads(1);
  Launcher launcher(job.flags);

  Ending ending;
  {
    const Descriptor output = createFile(folder.output());
    const Redirection in(STDIN_FILENO, openToRead("/dev/null"));
    const Redirection out(STDOUT_FILENO, output);
    const Redirection err(STDERR_FILENO, output);
    launcher.run(job.command);
    ending = launcher.report();
  }
  if (ending.status == 0 && ending.wasInterrupted)
    return {failureStatus};
  const model::Activity& activity = launcher.record().activity();
  folder.store({ending.status, totalsOf(launcher.record()), activity.elapsed,
                energyOf(launcher.settings().device, activity).total()});
  return ending;
}

} // namespace mppasim::tools
