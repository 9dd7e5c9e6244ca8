#include "apps/common/error.h"
#include "apps/common/numbers.h"
#include "tests/apps/app_fixture.h"

namespace mppasim::test {
namespace {

using namespace std::string_view_literals;

using Table = std::vector<std::vector<double>>;

class TextInput : public AppTest {
protected:
  Table table(std::string_view text) {
    write("file", text);
    Table values;
    for (const apps::Row& row : apps::readTable(folder_ / "file").rows)
      values.push_back(row.values);
    return values;
  }

  std::vector<double> list(std::string_view text) {
    write("file", text);
    return apps::readList(folder_ / "file");
  }

  static auto refusesWith(const char* cause) {
    return testing::ThrowsMessage<apps::Error>(testing::HasSubstr(cause));
  }
};

TEST_F(TextInput, ReadsATableHoweverItIsSaved) {
  for (const std::string_view text : {
           "0.5 -2\n3 0.25\n"sv,
           "\xEF\xBB\xBF.5,-2.\r\n+3,2.5E-01"sv,
           "  0.5\t-2  \r\r3\t2.5D-1\r"sv,
           "0,5;-2\n3;0,25\n"sv,
           "0,5 -2\n3 0,25\n"sv,
           "\"0,5\",\"-2\"\n\"3\",\"0,25\"\n"sv,
           "\"0,5\",-2\n3,\"0,25\"\n"sv,
           "Take 2,,\n,,\nfirst,second,\n0.5,-2,\n,,\n3,0.25,\n"sv,
           "0.5,-2\n3,0.25\nTotal,-1.75\n"sv,
           ";a;b\n1;0,5;-2\n2;3;0,25\n;;\nSumme;3,5;-1,75\n"sv,
           "sep=;\n0.5;-2\n3;0.25\n"sv,
           ",a,b\n0,0.5,-2\n1,3,0.25\n"sv,
           ",0,1\n0,0.5,-2\n1,3,0.25\n"sv,
           "# comment\n% comment\n0.5 | -2 # comment\n3 | 0.25 // comment\n"sv,
           "0.5\u00A0\u22122\n3 0.25\n"sv,
           "\xFF\xFE.\0005\0 \0-\0002\0\n\0003\0 \0.\0002\0005\0"sv,
       })
    EXPECT_EQ(table(text), (Table{{0.5, -2}, {3, 0.25}})) << text;
}

TEST_F(TextInput, ReadsAListHoweverItIsSaved) {
  for (const std::string_view text : {
           "0.5 -2 0.25"sv,
           "tap\n0.5\n-2\n0.25\n"sv,
           "0,5\n-2\n0,25\n"sv,
           "\"\"\n0.5\n\"\"\n-2\n0.25\n\"\"\n"sv,
           "0.5\n-2\n0.25\nTotal: -1.25\n"sv,
           "0.5, -2,\n0.25\n"sv,
           "[ 0.5  -2.\n  0.25]\n"sv,
           "array([0.5, -2, 0.25])"sv,
           "h = [0.5; -2; 0.25];"sv,
           "const float taps[3] = {\n  0.5f, -2.0f,\n  0.25f\n};\n"sv,
       })
    EXPECT_THAT(list(text), testing::ElementsAre(0.5, -2, 0.25)) << text;
}

TEST_F(TextInput, RefusesWhatItCouldMisread) {
  EXPECT_THAT([&] { table("# nothing\n"); }, refusesWith("holds no numbers"));
  EXPECT_THAT([&] { table("1,5\n2,5\n"); },
              refusesWith("file:1: '1,5' could be one number or two"));
  EXPECT_THAT([&] { table("1.0,,3\n"); }, refusesWith("file:1: the cell before '3' is empty"));
  EXPECT_THAT([&] { table("1 234,5;2\n"); }, refusesWith("is not a number"));
  EXPECT_THAT([&] { table("1.200,5;2\n"); }, refusesWith("'1.200,5' is not a number"));
  EXPECT_THAT([&] { table("\"1,200\",0.5\n"); }, refusesWith("'1,200' is not a number"));
  EXPECT_THAT([&] { list("tap\nn/a\n2\n"); }, refusesWith("file:2: 'n/a' is not a number"));
  EXPECT_THAT([&] { table("O.5 1\n2 3\n"); }, refusesWith("file:1: 'O.5' is not a number"));
  EXPECT_THAT([&] { table("1 2\nthree 4\n"); }, refusesWith("file:2: 'three' is not a number"));
  EXPECT_THAT([&] { table("NaN 1\n"); }, refusesWith("not a finite"));
  EXPECT_THAT([&] { table("1e39\n"); }, refusesWith("not a finite"));
  EXPECT_THAT([&] { list("1\n#N/A\n2\n"); }, refusesWith("file:2: '#N/A' is not a number"));
  EXPECT_THAT([&] { list("0,0.5\n1,0.25\n"); }, refusesWith("a table with 2 columns"));
  EXPECT_THAT([&] { list("[[1, 2], [3, 4]]"); }, refusesWith("is not a number"));
  EXPECT_THAT([&] { list("b = [1, 2]\na = [1, 3]\n"); }, refusesWith("file:2"));
}

} // namespace
} // namespace mppasim::test
