#include "collector/rerun/printed_lines.hpp"

#include "tests/support/catch.hpp"

namespace warpwise::test {
namespace {

std::string difference(const std::vector<std::string>& baseline,
                       const std::vector<std::string>& variant) {
  PrintedLines before;
  PrintedLines after;
  for (const std::string& output : baseline) before.add_run(output);
  for (const std::string& output : variant) after.add_run(output);
  return before.difference_in(after).value_or("");
}

TEST_CASE("timings are no part of what a program prints", "[printed]") {
  const auto [slow, fast] = GENERATE(table<std::string, std::string>({
      {"took 1.2 s", "took 0.2 s"},
      {"sum=42 time_ms=120 n=3", "sum=42 time_ms=15 n=3"},
      {"Time for 100 steps:   12.5", "Time for 100 steps:    1.5"},
      {"solve (ms): 1.2D+02", "solve (ms): 9.1D+00"},
      {"12 GB/s, 3.5 GFLOPS, 2.0x", "50 GB/s, 14 GFLOPS, 8.1x"},
      {"done in 950 µs", "done in 1.2 ms"},
      {"elapsed 0:01:20\r", "elapsed 0:00:09\r"},
      {" 10%\r 55%\r100% 7 it/s", " 80%\r100% 61 it/s"},
  }));
  CHECK(difference({slow + '\n', slow + '\n'}, {fast + '\n'}).empty());
}

TEST_CASE("a result beside a timing is still compared", "[printed]") {
  const auto [right, wrong] = GENERATE(table<std::string, std::string>({
      {"sum=42 time=1.0ms", "sum=41 time=1.0ms"},
      {"4 ms checksum 123", "4 ms checksum 124"},
      {"time: 0.5 residual: 1e-9", "time: 0.5 residual: 1e-3"},
      {"x 1.5", "x -1.5"},
      {"PASSED", "FAILED"},
  }));
  CHECK_THAT(difference({right, right}, {right, wrong}), ContainsSubstring("line 1"));
}

TEST_CASE("only lines that the baseline always prints count, in any order", "[printed]") {
  CHECK(difference({"a\npid 1\nb\n", "a\npid 2\nb\n"}, {"b\npid 3\na\n"}).empty());
  CHECK_THAT(difference({"a\nb\nb\n"}, {"a\na\nb\n"}), ContainsSubstring("\"b\""));
  CHECK_THAT(difference({"", ""}, {"mismatch at 3\n"}), ContainsSubstring("printed 1 line"));
  CHECK(difference({"", "retrying\n"}, {"retrying\nretrying\n"}).empty());
}

}  // namespace
}  // namespace warpwise::test
