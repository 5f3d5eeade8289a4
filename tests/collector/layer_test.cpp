// The layer inside real processes: on the GPU where there is one, and else on the fake driver.
// A span may be late on a busy machine, so what must stay out of one lasts far longer than that.
#include <sstream>

#include "collector/rerun/measured_run.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/programs.hpp"

namespace warpwise::test {
namespace {

constexpr Nanos ms = 1'000'000;

Launch client(const std::string& steps, Environment environment = {}) {
  Command command{built("tests/timed-client")};
  std::istringstream words(steps);
  for (std::string word; words >> word;) command.push_back(word);
  environment.merge(any_driver());
  Launch launch{command, environment};
  launch.time_limit = std::chrono::seconds(60);
  return launch;
}

void check_span(const std::string& steps, const std::string& range, int milliseconds) {
  INFO(steps);
  const MeasuredRun run = time_run(client(steps), range);
  CHECK(run.status.succeeded());
  CHECK(run.failed_calls.empty());
  CHECK(run.gpus.size() == 1);
  REQUIRE(run.span);
  CHECK(*run.span >= milliseconds * ms * 7 / 10);
  CHECK(*run.span < (milliseconds + 200) * ms);
}

TEST_CASE("the span is from the first GPU work to the last", "[layer]") {
  const auto [steps, milliseconds] = GENERATE(table<std::string, int>({
      {"init sleep=300 spin=20 sleep=40 spin=20 sync sleep=300 sync", 60},
      {"stream spin=60 sleep=400 sync", 60},
      {"stream spin=60 destroy", 60},
      {"per-thread spin=60 sync-stream sleep=300 sync", 60},
      {"by-dlsym spin=60 read=1 sleep=300", 60},
      {"by-driver spin=60", 60},
      {"fork spin=60 _exit", 60},
  }));
  check_span(steps, "", milliseconds);
}

TEST_CASE("a timed range lasts until the work issued in it has finished", "[layer]") {
  const auto [steps, milliseconds] = GENERATE(table<std::string, int>({
      {"spin=300 sync push spin=60 pop spin=300 sync", 60},
      {"stream push spin=40 pop sleep=350 push spin=40 destroy pop sleep=300", 80},
      {"init push push-other pop push spin=30 sync pop sleep=30 pop pop sleep=300", 60},
      {"per-thread start spin=60 end sleep=350 sync", 60},
      {"init sleep=300 push spin=60", 60},
  }));
  check_span(steps, "work", milliseconds);
}

TEST_CASE("a range needs no GPU, and a run without it has no span", "[layer]") {
  CHECK(time_run(client("push sleep=20 pop"), "work").span >= 20 * ms);
  CHECK_FALSE(time_run(client("push-other spin=1 sync pop"), "work").span);
  CHECK_FALSE(time_run(client("sleep=1"), "").span);
}

TEST_CASE("a failed call is seen however the program found the function", "[layer]") {
  const std::string route = GENERATE("init", "by-dlsym", "by-driver");
  const MeasuredRun run = time_run(client(route + " bad-launch bad-launch"), "");
  CHECK(run.status.succeeded());
  REQUIRE(run.failed_calls.size() == 1);
  CHECK(run.failed_calls[0].call == "cuLaunchKernel");
  CHECK(run.failed_calls[0].error == "CUDA_ERROR_INVALID_VALUE");
}

TEST_CASE("a user's preload stays, and RTLD_NEXT keeps its meaning", "[layer]") {
  const Sandbox sandbox;
  const std::string library = built("tests/libown-preload.so");
  Launch preloaded = client("spin=30 sync", {{"LD_PRELOAD", library}});
  Launch loaded_later = client("ask-library", {{"OWN_LIBRARY", library}});
  preloaded.output = sandbox / "preloaded";
  loaded_later.output = sandbox / "later";
  CHECK(time_run(preloaded, "").span >= 20 * ms);
  CHECK(time_run(loaded_later, "").status.succeeded());
  CHECK(read_file(preloaded.output) == "wrapped\n");
  CHECK(read_file(loaded_later.output) == "0\n");
}

}  // namespace
}  // namespace warpwise::test
