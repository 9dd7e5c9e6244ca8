// A position in a kernel's source.
#pragma once

#include <string>

namespace mppasim {

struct SourceLine {
  std::string file;
  unsigned line = 0;
  unsigned column = 0;
  std::string text; ///< Of the whole line, if the program was built for checking.

  bool operator==(const SourceLine&) const = default;
};

} // namespace mppasim
