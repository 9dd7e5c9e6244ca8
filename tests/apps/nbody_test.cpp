#include "apps/common/numbers.h"
#include "tests/apps/app_fixture.h"

#include <fmt/format.h>

#include <cmath>
#include <numbers>

namespace mppasim::test {
namespace {

using testing::DoubleNear;
using testing::Pointwise;

using Values = std::vector<double>;

const Words nbodyFiles{"nbody", "-i", "in.csv", "-o", "out.csv"};

class Orbits : public PlatformTest {
protected:
  /// The values of all bodies in a row.
  Values move(std::string_view bodies, const Words& options) {
    write("in.csv", bodies);
    succeed(nbodyFiles + Words{"--kernel", "both"} + options);
    Values values;
    for (const apps::Row& row : apps::readTable(folder_ / "out.csv").rows)
      values.insert(values.end(), row.values.begin(), row.values.end());
    return values;
  }
};

INSTANTIATE_TEST_SUITE_P(On, Orbits, platforms(), platformName);

TEST_P(Orbits, FollowKeplersLaws) {
  // Two masses of 2 at a distance of 1 circle each other in the time pi. This is a quarter of it.
  EXPECT_THAT(move("2 0.5 0 0 0 0 1\n2 -0.5 0 0 0 0 -1\n",
                   {"--steps", "100", "--dt", fmt::format("{}", std::numbers::pi / 400)}),
              Pointwise(DoubleNear(2e-4), Values{2, 0, 0, 0.5, -1, 0, 0, 2, 0, 0, -0.5, 1, 0, 0}));

  // Half of the Earth's year, in metres and seconds.
  const Values later = move("1.98841e30 0 0 0 0 0 0\n0 1.495979e11 0 0 0 29784.7 0\n",
                            {"-G", "6.6743e-11", "--steps", "200", "--dt", "78895.4"});
  EXPECT_NEAR(later.at(8), -1.495979e11, 1e8);
  EXPECT_NEAR(later.at(12), -29784.7, 20);
}

TEST_P(Orbits, SofteningWeakensThePull) {
  // 125 * 3 / (3^2 + 4^2)^1.5 = 3.
  EXPECT_THAT(
      move("125 0 0 0 0 0 0\n0 0 3 0 0 0 0\n", {"--softening", "4", "--steps", "1", "--dt", "0.5"}),
      Pointwise(DoubleNear(1e-6), Values{125, 0, 0, 0, 0, 0, 0, 0, 0, 2.625, 0, 0, -1.5, 0}));
}

using NbodyFiles = AppTest;

TEST_F(NbodyFiles, AHeadingNamesTheColumns) {
  for (const char* text : {"7.5 1 2 3 4 5 6\n", "Sun 7.5 1 2 3 4 5 6\n",
                           "name,m,x,y,z,vx,vy,vz,note\nThe Sun,75e-1,1,2,3,4,5,6,hot\n",
                           "x,y,z,vx,vy,vz,m\nm,m,m,m/s,m/s,m/s,kg\n1,2,3,4,5,6,7.5\n",
                           "ID;V_x;V_y;V_z;Mass (kg);X [m];Y [m];Z [m]\r\n9;4;5;6;7,5;1;2;3\r\n"}) {
    write("in.csv", text);
    succeed(nbodyFiles + Words{"--steps", "0"});
    EXPECT_EQ(read("out.csv"), "mass,x,y,z,vx,vy,vz\n7.5,1,2,3,4,5,6\n") << text;
  }
}

TEST_F(NbodyFiles, ANameIsOnlyText) {
  for (const char* text : {
           "name,m,x,y,z,vx,vy,vz\nSun; a star,7.5,1,2,3,4,5,6\n",
           "name,m,x,y,z,vx,vy,vz\n\"1;2|3, \"\"Sol\"\"\",7.5,1,2,3,4,5,6\n",
           "name;m;x;y;z;vx;vy;vz\nSt. Sun, A|B;7,5;1;2;3;4;5;6\n",
           "Body name\tm\tx\ty\tz\tvx\tvy\tvz\nVoyager 1; a, b\t7.5\t1\t2\t3\t4\t5\t6\n",
           "Halley's comet,7.5,1,2,3,4,5,6\n",
           "Comet # 5,7.5,1,2,3,4,5,6 # seen once\n",
           "\"Alpha Centauri\" 7.5 1 2 3 4 5 6\n",
           "Infinity,7.5,1,2,3,4,5,6\n",
           "Total Eclipse,7.5,1,2,3,4,5,6\n",
           ",name,note,m,x,y,z,vx,vy,vz,more,\n,,,7.5,1,2,3,4,5,6,,\n",
           "\"\",\"m\",\"x\",\"y\",\"z\",\"vx\",\"vy\",\"vz\"\n\"Sun\",7.5,1,2,3,4,5,6\n",
       }) {
    write("in.csv", text);
    succeed(nbodyFiles + Words{"--steps", "0"});
    EXPECT_EQ(read("out.csv"), "mass,x,y,z,vx,vy,vz\n7.5,1,2,3,4,5,6\n") << text;
  }
}

TEST_F(NbodyFiles, ATotalIsNoBody) {
  const std::string bodies = "name,m,x,y,z,vx,vy,vz\nA,1,1,0,0,0,0,0\nB,2,0,4,0,0,0,0\n";
  for (const char* last : {"Total,3,1,4,0,0,0,0", "\"Grand Total\",3,,,,,,", "SUM:,3",
                           ",Average,1.5", "Total (2 bodies),3,1,4,0,0,0,0"}) {
    write("in.csv", bodies + last);
    succeed(nbodyFiles + Words{"--steps", "0"});
    EXPECT_EQ(read("out.csv"), "mass,x,y,z,vx,vy,vz\n1,1,0,0,0,0,0\n2,0,4,0,0,0,0\n") << last;
  }
  write("in.csv", bodies + "Both,3,1,4,0,0,0,0");
  EXPECT_THAT(runProcess(invocation(nbodyFiles + Words{"--steps", "0"})).err,
              testing::HasSubstr("in.csv:4: this row is the sum of those above it"));
}

TEST_F(NbodyFiles, ARunContinuesExactlyFromItsOutput) {
  succeed({"nbody", "--bodies", "50", "--steps", "5", "-o", "whole.csv"});
  succeed({"nbody", "--bodies", "50", "--steps", "2", "-o", "in.csv"});
  succeed(nbodyFiles + Words{"--steps", "3"});
  EXPECT_EQ(read("out.csv"), read("whole.csv"));
  EXPECT_NE(read("in.csv"), read("whole.csv"));
}

TEST_F(NbodyFiles, RefusalsNameTheCause) {
  const std::pair<const char*, const char*> cases[] = {
      {"1 0 0 0 0 0 0\n1 2 3\n", "in.csv:2: 3 cells instead of 7"},
      {"1 0 0 0 0 0 0\n1 2 n/a 4 5 6 7\n", "in.csv:2: y, in column 3, is not a number"},
      {"x y z vx vy vz charge\n1 2 3 4 5 6 7\n", "must name 'mass' once"},
      {"-1 0 0 0 0 0 0\n", "in.csv:1: the mass -1 is negative"},
      {"1 1e20 0 0 0 0 0\n", "use larger units"},
      {"1e30 0 0 0 0 0 0\n1 1e-10 0 0 0 0 0\n", "overflowed single precision"},
  };
  write("out.csv", "earlier results");
  for (const auto& [text, cause] : cases) {
    write("in.csv", text);
    expectFailure(nbodyFiles, cause);
  }
  expectFailure({"nbody", "--bodies", "300", "--dt", "100", "--tolerance", "0", "-o", "out.csv"},
                "self-check failed", 1);
}

} // namespace
} // namespace mppasim::test
