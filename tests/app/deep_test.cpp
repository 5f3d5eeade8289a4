// The reruns of `--deep`. Without a GPU, a script hands in what the profiler would have spooled.
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <ranges>

#include "analysis/kernel/choice.hpp"
#include "analysis/rules/finding.hpp"
#include "collector/launch/toolkit_search.hpp"
#include "collector/profile/profiled_run.hpp"
#include "collector/spool/decode.hpp"
#include "collector/spool/encode.hpp"
#include "collector/store/reader.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/programs.hpp"
#include "tests/support/script.hpp"

namespace warpwise::test {
namespace {

constexpr const char* no_gpu = "this machine has no NVIDIA GPU";

class StandIn {
 public:
  // The next rerun reaches this launch.
  void will_report(Id<Kernel> launch, std::optional<std::string_view> fault, bool ends_process,
                   std::optional<double> duration = {}) {
    std::string bytes;
    spool::encode(bytes, spool::ProfileStart{launch.value});
    if (duration)
      spool::encode(bytes, spool::Counter{launch.value, *duration}, "gpu__time_duration.sum");
    if (fault) spool::encode(bytes, spool::ProfileEnd{launch.value, ends_process}, *fault);
    write_file(sandbox_ / fmt::format("{}.spool", reports_++), bytes);
  }

  void profile(Trace& trace, const std::vector<Id<Kernel>>& launches) {
    const auto prepare = [&] {
      const std::size_t run = reruns++;
      return Launch{
          {"sh", "-c",
           R"(cp "$WARPWISE_PROFILE/launches" $0.asked; ln -s "$1" "$WARPWISE_PROFILE/1.cubin"
                        cp $0.spool "$WARPWISE_SPOOL" 2>&-; exit $2)",
           std::to_string(run), built("tests/local-memory.cubin"), std::to_string(exit_status)},
          {},
          sandbox_ / ""};
    };
    add_profiles(trace, launches, prepare, false);
  }

  std::string asked_in(int run) const {
    std::string asked;
    const auto add = [&](const spool::WantedLaunch& wanted, std::string_view symbol) {
      asked += fmt::format("{}#{} ", symbol, wanted.ordinal);
    };
    spool::decode(read_file(sandbox_ / fmt::format("{}.asked", run)), add);
    return asked;
  }

  std::size_t reruns = 0;
  int exit_status = 0;  // Also after a death, as with a pipeline.

 private:
  Sandbox sandbox_;
  int reports_ = 0;
};

std::vector<Id<Kernel>> dominant_in(const Trace& trace, std::string_view part = {}) {
  const Scope scope(trace);
  return dominant_launches(Replay(scope), part);
}

TEST_CASE("a typical launch of each heavy kernel is chosen, and no warm-up", "[deep]") {
  Script script;
  const Id<Shape> heavy = script.made.shape("heavy", Script::full_grid);
  const Id<Shape> second = script.made.shape("second", Script::full_grid);
  const Id<Shape> light = script.made.shape("light", Script::full_grid);
  script.launch(30 * ms, {}, heavy);
  for (int step = 0; step < 10; ++step) {
    script.launch(100 * us, {}, light);
    script.launch(3 * ms, {}, second);
    script.launch(10 * ms, {}, heavy);
  }
  script.sync();
  CHECK(dominant_in(script.made.trace) == std::vector<Id<Kernel>>{{4}, {3}});
  CHECK(dominant_in(script.made.trace, "lig") == std::vector<Id<Kernel>>{{2}});

  StandIn stand_in;
  stand_in.profile(script.made.trace, {{4}, {3}});
  CHECK(stand_in.asked_in(0) == "heavy#1 ");
  CHECK(stand_in.asked_in(1) == "second#0 ");
  CHECK(script.made.trace[Id<Profile>{1}].fault == "the rerun did not make that launch again");
}

TEST_CASE("after a kernel that ends its rerun, the program runs to its end once more", "[deep]") {
  Script script;
  for (const char* name : {"hangs", "crashes", "ncclDevKernel_AllReduce"})
    script.launch(ms, {}, script.made.shape(name));
  Trace& trace = script.made.trace;
  StandIn stand_in;
  stand_in.will_report({1}, "it hangs", true);
  stand_in.will_report({2}, {}, true);
  stand_in.profile(trace, {{1}, {2}, {3}});
  REQUIRE(stand_in.reruns == 3);
  CHECK(stand_in.asked_in(0) == "hangs#0 ");
  CHECK(stand_in.asked_in(1) == "crashes#0 ");
  CHECK(stand_in.asked_in(2).empty());
  REQUIRE(trace.all<Profile>().size() == 3);
  CHECK_THAT(trace[Id<Profile>{1}].fault, ContainsSubstring("other GPUs"));
  CHECK(trace[Id<Profile>{2}].fault == "it hangs");
  CHECK_THAT(trace[Id<Profile>{3}].fault, ContainsSubstring("died"));
}

TEST_CASE("a fault in measuring calls for a last rerun only if the program then failed", "[deep]") {
  Script script;
  script.launch(ms);
  StandIn stand_in;
  stand_in.exit_status = GENERATE(0, 1);
  stand_in.will_report({1}, "it faulted", false);
  stand_in.profile(script.made.trace, {{1}});
  CHECK(stand_in.reruns == (stand_in.exit_status == 0 ? 1 : 2));
}

TEST_CASE("runs that were not undone count only if they last as long as the traced one", "[deep]") {
  const auto [is_undone, duration, counters] = GENERATE(table<bool, double, std::size_t>(
      {{false, 1.4e6, 1}, {false, 2e3, 0}, {false, 9e6, 0}, {true, 2e3, 1}}));
  Script script;
  script.launch(ms);
  StandIn stand_in;
  stand_in.will_report({1}, "", !is_undone, duration);
  stand_in.profile(script.made.trace, {{1}});
  CHECK(script.made.trace.all<Counter>().size() == counters);
  CHECK(script.made.trace[Id<Profile>{1}].fault.empty() == (counters > 0));
}

TEST_CASE("once counters are denied, one rerun fetches the code of all other kernels", "[deep]") {
  Script script;
  for (const char* name : {"first", "second", "third"})
    script.launch(ms, {}, script.made.shape(name));
  StandIn stand_in;
  stand_in.will_report({1}, counters_denied, false);
  stand_in.profile(script.made.trace, {{1}, {2}, {3}});
  REQUIRE(stand_in.reruns == 2);
  CHECK(stand_in.asked_in(1) == "second#0 third#0 ");
}

TEST_CASE("without counters, machine code still tells arrays, spills and the heap apart",
          "[deep]") {
  SKIP_UNLESS(!toolkit_program("nvdisasm").empty(), "nvdisasm is not installed");
  const auto [symbol, stack, title] =
      GENERATE(table<std::string, int, std::string>({{"_Z10with_arrayPfi", 2048, "private arrays"},
                                                     {"_Z11with_spillsPfi", 2048, "spills"},
                                                     {"_Z9with_heapPPv", 0, "heap"}}));
  Script script;
  script.launch(ms, {}, script.made.shape(symbol, Script::full_grid, stack));
  StandIn stand_in;
  stand_in.will_report({1}, counters_denied, false);
  stand_in.profile(script.made.trace, {{1}});
  CHECK(stand_in.reruns == 1);

  Advice advice = advise(Scope(script.made.trace));
  REQUIRE(advice.findings.size() == 1);
  CHECK_THAT(advice.findings[0].title, ContainsSubstring(title));
  CHECK_FALSE(advice.findings[0].gain.speedup);
  CHECK_THAT(advice.kernels.at(0).verdict,
             ContainsSubstring("NVreg_RestrictProfilingToAdminUsers=0"));
  CHECK_FALSE(advice.offers_deep);
}

TEST_CASE("a program without kernels runs once under --deep, with its input and its status",
          "[deep]") {
  const Sandbox sandbox;
  const Finished run = sandbox.run(
      {"sh", "-c", R"(echo fed | "$0" record --deep -o run.warpwise -- sh -c 'cat >>log; exit 5')",
       built("bin/warpwise")});
  CHECK(run.status.number == 5);
  CHECK(read_file(sandbox / "log") == "fed\n");
  CHECK(read_trace(sandbox / "run.warpwise").run().exit_code == 5);
}

TEST_CASE("measuring a kernel changes no memory and none of the user's files", "[gpu]") {
  SKIP_UNLESS(has_gpu(), no_gpu);
  const auto [kind, fault, finished_runs] = GENERATE(
      table<std::string, std::string, std::size_t>({{"plain", "", 2},
                                                    {"threads", "", 2},
                                                    {"cooperative", "", 2},
                                                    {"two", "", 3},
                                                    {"heap", "", 2},
                                                    {"heap-once", "other work", 2},
                                                    {"graph", "graph", 1},
                                                    {"waiting", "waits for the host", 2}}));
  const Sandbox sandbox;
  const Sandbox outside;
  const Finished run = sandbox.warpwise({"record", "--deep", "-o", "run.warpwise", "--", "sh", "-c",
                                         R"("$0" "$1" | tee -a log "$2")",
                                         built("tests/hard-to-replay"), kind, outside / "log"});
  INFO(kind << run.err);
  REQUIRE(run.status.succeeded());
  CHECK(read_file(sandbox / "log") == run.out);
  CHECK(
      read_file(outside / "log") ==
      std::string(std::from_range, std::views::repeat(run.out, finished_runs) | std::views::join));
  const nlohmann::json kernels = json_from({"advise", sandbox / "run.warpwise"})["kernels"];
  CHECK(kernels.at(0)["measured"] == fault.empty());
  CHECK_THAT(kernels.at(0)["verdict"].get<std::string>(), ContainsSubstring(fault));
  if (kind == "waiting" || kind == "two") CHECK(kernels.at(1)["measured"] == true);
  const Trace trace = read_trace(sandbox / "run.warpwise");
  if (fault.empty() && !toolkit_program("nvdisasm").empty())
    CHECK(trace.all<Instruction>().begin()->text);
}

}  // namespace
}  // namespace warpwise::test
