// The bundled experiments, and `compare` on them.
#include <nlohmann/json.hpp>

#include "analysis/rules/finding.hpp"
#include "collector/rerun/plan.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/programs.hpp"

namespace warpwise::test {
namespace {
namespace fs = std::filesystem;

TEST_CASE("each ladder has a recording with the same rungs", "[lab]") {
  const auto recorded = json_from({"lab", "--recorded"});
  std::set<std::pair<std::string, std::string>> shown;
  for (const auto& variant : recorded["variants"])
    shown.emplace(variant["workload"], variant["name"]);
  std::set<std::pair<std::string, std::string>> described;
  for (const fs::directory_entry& file : fs::directory_iterator(source("workloads"))) {
    if (file.path().extension() != ".toml") continue;
    const Plan plan = read_plan(file, {}, rule_names());
    for (const VariantPlan& variant : plan.variants) described.emplace(plan.name, variant.name);
  }
  CHECK(shown == described);
  CHECK(recorded["recorded"] == true);
}

TEST_CASE("only the rungs that are meant to fail do", "[lab]") {
  const auto recorded = json_from({"lab", "--recorded"});
  std::set<std::string> doubtful;
  for (const auto& variant : recorded["variants"]) {
    if (variant["results"] != "same")
      doubtful.insert(variant["workload"].get<std::string>() + '/' +
                      variant["name"].get<std::string>());
  }
  CHECK(doubtful ==
        std::set<std::string>{"flux-large/default-heap", "flux-large/private", "tracker/control"});
}

TEST_CASE("without a GPU, lab shows recordings and says so", "[lab]") {
  const Sandbox sandbox;
  const Finished shown = sandbox.warpwise({"lab", "dispatcher"}, {{"CUDA_VISIBLE_DEVICES", ""}});
  CHECK(shown.status.succeeded());
  CHECK_THAT(shown.out, ContainsSubstring("not on this machine"));
  CHECK(fs::is_empty(sandbox / ""));
}

TEST_CASE("a variant that follows a remedy has its prediction beside its measurement", "[lab]") {
  std::set<std::string> predicted;
  for (const char* ladder : {"small-kernels", "dispatcher"}) {
    const auto shown = json_from({"lab", ladder, "--recorded"});
    for (const auto& variant : shown["variants"]) {
      if (variant["predicted"].is_null()) continue;
      predicted.insert(variant["name"]);
      CAPTURE(variant["name"]);
      if (variant["name"] == "per-thread") continue;  // It varies threefold between runs.
      CHECK(variant["predicted"]["low"] < variant["speedup"]["expected"]);
      CHECK(variant["predicted"]["high"] > variant["speedup"]["expected"]);
    }
  }
  CHECK(predicted == std::set<std::string>{"async", "graph", "per-thread", "streams"});
}

TEST_CASE("recordings saved as one file keep their variants and traces", "[lab]") {
  const Sandbox sandbox;
  const std::string file = sandbox / "all.warpwise";
  CHECK(json_from({"lab", "--recorded", "-o", file})["variants"] ==
        json_from({"lab", "--recorded"})["variants"]);
  CHECK(json_from({"stats", file + ":tracker/shared"}) ==
        json_from({"stats", recording("tracker:shared")}));
  CHECK_THAT(sandbox.warpwise({"stats", file + ":fused"}).err, ContainsSubstring("flux/fused"));
}

TEST_CASE("a finding leads to the variants that address it", "[lab]") {
  const auto reruns = json_from({"advise", recording("dispatcher")})["findings"][0]["reruns"];
  REQUIRE(reruns.size() == 3);
  CHECK(reruns[1]["variant"] == "streams");
  CHECK(reruns[1]["verdict"] == "faster");
}

TEST_CASE("compare says what changed", "[lab]") {
  const auto change = json_from({"compare", recording("small-kernels:sync"),
                                 recording("small-kernels:graph")})["comparisons"][0];
  CHECK(change["verdict"] == "faster");
  CHECK(change["results"] == "same");
  CHECK(change["findings_gone"][0]["rule"] == "launch-overhead");
  CHECK(change["findings_new"].empty());
  CHECK(change["ranges"][0]["name"] == "solve");
  const auto launches = std::ranges::find_if(
      change["calls"], [](const auto& row) { return row["name"] == "cudaLaunchKernel"; });
  CHECK((*launches)["count_before"] == 6000);
  CHECK((*launches)["count_after"] == 0);
}

TEST_CASE("compare gates on a slowdown, a failure or other results", "[lab]") {
  const auto status = [](const std::string& before, const std::string& after, const char* percent) {
    return Sandbox()
        .warpwise({"compare", before, after, "--fail-if-slower", percent})
        .status.number;
  };
  CHECK(status(recording("flux:private"), recording("flux:fused"), "5") == 0);
  CHECK(status(recording("flux:fused"), recording("flux:private"), "5") == 3);
  CHECK(status(recording("flux:fused"), recording("flux:private"), "5000") == 0);
  CHECK(status(recording("tracker:global"), recording("tracker:control"), "5") == 3);
  CHECK(status(recording("flux-large:shared"), recording("flux-large:private"), "5") == 3);
  CHECK(status(recording("flux-large"), recording("flux-large"), "0") == 0);
  CHECK(status(fixture("runtime-tour"), fixture("runtime-tour"), "0") == 0);
  CHECK(status(fixture("runtime-tour"), fixture("pytorch-training"), "5") == 3);
}

}  // namespace
}  // namespace warpwise::test
