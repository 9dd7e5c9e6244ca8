// The apps' input and output files, whose errors name the path.
#pragma once

#include "device_sim/support/files.h"

#include <string>
#include <vector>

namespace mppasim::apps {

Descriptor openInput(const std::string& path);
/// The whole of a file that is expected to be small.
std::string readFile(const std::string& path);

/// An AtomicFile whose draft also goes if a signal ends the program. Only one may exist at a time.
class OutputFile {
public:
  /// Refuses a `path` that is one of `inputs`.
  OutputFile(const std::string& path, const std::vector<std::string>& inputs);
  ~OutputFile();

  [[nodiscard]] const Descriptor& file() const { return output_.file(); }
  /// Writes `lastBytes`, and puts the file in its place once it is on the disk.
  void commit(std::string_view lastBytes = {});

private:
  AtomicFile output_;
};

} // namespace mppasim::apps
