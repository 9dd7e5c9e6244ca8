#include "tests/apps/app_fixture.h"

#include <nlohmann/json.hpp>

namespace mppasim::test {
namespace {

using nlohmann::json;

class Matmul : public AppTest {
protected:
  [[nodiscard]] json reportOn(std::size_t step) const {
    for (const Words& words : {Words{"trace", "-o", "t.db", "--", PROGRAM_FOLDER "/matmul",
                                     "--step", std::to_string(step)},
                               Words{"report", "t.db", "--json", "t.json"}}) {
      const Outcome outcome =
          runProcess({Words{PROGRAM_FOLDER "/mppasim"} + words, {}, folder_.path()});
      EXPECT_EQ(outcome.status, 0) << outcome.err;
    }
    return json::parse(read("t.json"));
  }
};

TEST_F(Matmul, TheTopAdviceLeadsToHalfOfThePeak) {
  json before = reportOn(0);
  for (std::size_t step = 0; const char* kind : {"working-set", "reuse", "copy-wait"}) {
    SCOPED_TRACE(kind);
    const json after = reportOn(++step);
    EXPECT_EQ(before["advice"][0]["kind"], kind);
    const double promised = before["advice"][0]["at_stake_ns"];
    const double saved = before["kernels"][0]["simulated_ns"].get<double>() -
                         after["kernels"][0]["simulated_ns"].get<double>();
    EXPECT_LT(promised, 1.5 * saved);
    EXPECT_LT(saved, 1.5 * promised);
    before = after;
  }
  EXPECT_EQ(before["kernels"][0]["float_operations"], 2 * 256 * 256 * 256);
  EXPECT_GT(before["kernels"][0]["peak_share"], 0.5);
}

} // namespace
} // namespace mppasim::test
