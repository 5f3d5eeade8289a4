// A variant while its experiment runs.
#pragma once

#include <algorithm>
#include <functional>

#include "app/variant_runs.hpp"
#include "collector/rerun/printed_lines.hpp"
#include "collector/store/experiment_rows.hpp"

namespace warpwise {

struct Contestant {
  VariantPlan plan;
  Variant row = {};
  std::optional<ReadbackCoverage> coverage = {};
  Judgement judgement = {};
  std::vector<Timing> timings = {};
  PrintedLines printed = {};
  std::map<BinaryFix, FixEffect> effects = {};

  bool is_in() const { return row.state == VariantState::measured; }
  bool has_no_effect() const {
    return plan.is_only_fixes() && std::ranges::all_of(effects, [](const auto& fix) {
             return fix.second.changed_calls == 0;
           });
  }

  // Whatever happens to one variant, the others go on.
  void attempt(const std::function<void()>& step) {
    try {
      step();
    } catch (const VariantEnded& end) {
      row.state = end.state;
      row.output = end.output;
      // Only the fix can have made it fail where the baseline did not.
      const bool is_broken = plan.is_only_fixes() && end.state == VariantState::failed;
      judgement = {is_broken ? Results::different : Results::unverified, end.what()};
    }
  }
};

}  // namespace warpwise
