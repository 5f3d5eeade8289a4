// How well findings and predictions from a slow program's trace match its measured fix.
// Usage: accuracy-bench FOLDER [PAIR...]
// Experiments that FOLDER lacks are measured into it, so scoring again needs no GPU.
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <cmath>
#include <set>

#include "analysis/model/quantile.hpp"
#include "tests/bench/pair_list.hpp"

namespace warpwise::test {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;

// JSON's lists of strings are TOML's too.
void measure(const Pair& pair, const fs::path& file) {
  const Command command = pair.command();
  const Sandbox sandbox;
  write_file(sandbox / (pair.name + ".toml"),
             fmt::format(R"(command = {}
                range = "solve"
                budget = 4
                check = {{stdout = true, tolerance = 1e-4}}
                baseline = {{name = "slow", args = {}}}
                variant = [{{name = "fixed", args = {}, rules = {}}}])",
                         json(command).dump(), json(pair.words("slow")).dump(),
                         json(pair.words("fixed", "--fixed")).dump(),
                         json(pair.words("remedies", pair.text("cause"))).dump()));
  const Finished tried =
      sandbox.warpwise({"try", "--variants", pair.name + ".toml", "--anonymous", "-o", file});
  if (!tried.status.succeeded()) fmt::print(stderr, "{}{}", tried.out, tried.err);
}

class Score {
 public:
  void add(const Pair& pair, const fs::path& file) {
    const json variants = json_from({"compare", file})["variants"];
    const json advice = json_from({"advise", file});
    const json& fixed = variants.at(1);
    if (fixed["results"] != "same" || fixed["speedup"].is_null())
      throw std::runtime_error("its fixed form failed, or has other results");

    const double measured = fixed["speedup"]["expected"];
    const double untraced = advice.value("untraced_ns", 0.0) / 1e6;
    const std::string top = advice["findings"].empty() ? "" : advice["findings"][0]["rule"];
    const json predicted = fixed["predicted"].is_null() ? json::object() : fixed["predicted"];
    const double low = predicted.value("low", 0.0);
    const double expected = predicted.value("expected", 0.0);
    const double high = predicted.value("high", 0.0);
    const double before = untraced / variants[0]["median_ms"].get<double>() - 1;
    const double after = untraced / expected / fixed["median_ms"].get<double>() - 1;
    const bool in_range = low <= measured && measured <= high && high <= 2 * low;

    errors_before_.push_back(std::abs(before));
    errors_after_.push_back(std::abs(after));
    in_range_ += in_range ? 1 : 0;
    const std::string cause = pair.text("cause");
    const bool is_right = cause.empty() ? expected <= 1.1 : top == cause;
    ++(cause.empty() ? without_gain_ : with_cause_);
    (cause.empty() ? not_promised_ : right_cause_) += is_right ? 1 : 0;
    fmt::print("{:<20}{:<17}{:<6}{:>+7.0f}%{:>+7.0f}%{:>9.2f}{:>9.2f} ({:.2f} to {:.2f}){}\n",
               pair.name, top, is_right ? "" : "WRONG", 100 * before, 100 * after, measured,
               expected, low, high, in_range ? "" : " OUTSIDE");
  }

  void print() {
    if (errors_after_.empty()) return;
    fmt::print(
        "True cause first: {} of {}. No gain promised where there is none: {} of {}. In range: {} "
        "of {}.\n"
        "Median error of the time: {:.1f}% before the fix, {:.1f}% after.\n",
        right_cause_, with_cause_, not_promised_, without_gain_, in_range_, errors_after_.size(),
        100 * quantile(errors_before_, 0.5), 100 * quantile(errors_after_, 0.5));
  }

 private:
  std::vector<double> errors_before_;
  std::vector<double> errors_after_;
  int with_cause_ = 0;
  int right_cause_ = 0;
  int without_gain_ = 0;
  int not_promised_ = 0;
  int in_range_ = 0;
};

bool score_sets(const fs::path& folder, const std::set<std::string>& chosen) {
  fs::create_directories(folder);
  bool all_ran = true;
  const toml::table sets = toml::parse_file(source("tests/bench/pairs/pairs.toml").string());
  for (const auto& [set, pairs] : sets) {
    fmt::print("\n{:<20}{:<23}{:>8}{:>8}{:>9}{:>9}\n", set.str(), "first finding", "before",
               "after", "measured", "predicted");
    Score score;
    for (const auto& [name, table] : *pairs.as_table()) {
      const Pair pair{std::string(name.str()), *table.as_table()};
      if (!chosen.empty() && !chosen.contains(pair.name)) continue;
      const fs::path file = folder / (pair.name + ".warpwise");
      try {
        if (!fs::exists(file)) measure(pair, file);
        score.add(pair, file);
      } catch (const std::exception& error) {
        fmt::print("{:<20}{}\n", pair.name, error.what());
        all_ran = false;
      }
      std::fflush(stdout);
    }
    score.print();
  }
  return all_ran;
}

}  // namespace
}  // namespace warpwise::test

int main(int argc, char** argv) {
  try {
    if (argc < 2) throw std::runtime_error("usage: accuracy-bench FOLDER [PAIR...]");
    return warpwise::test::score_sets(std::filesystem::absolute(argv[1]), {argv + 2, argv + argc})
               ? 0
               : 1;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
