// The pairs of programs that test `mppasim check`: a defect, and its correct look-alike.
#pragma once

#include "tests/support/test_device.h"

#include <functional>
#include <string>
#include <vector>

namespace mppasim::test {

struct CheckCase {
  std::string name;
  unsigned line = 0;       ///< Of the finding or of its other side; 0 for the host's.
  std::string expectation; ///< "KIND: a part of the diagnostic", or "note: ..."
  std::function<void(const TestDevice&, bool hasDefect)> run;
};

std::vector<CheckCase> hostCases();

} // namespace mppasim::test
