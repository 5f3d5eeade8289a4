// What changed between two runs: the time, and where in the trace it went.
#pragma once

#include "analysis/experiment/subject.hpp"
#include "analysis/stats/table.hpp"

namespace warpwise {

struct Comparison {
  std::string before;
  std::string after;
  Nanos time_before = 0;
  Nanos time_after = 0;

  // Without untraced runs on both sides, the times are those of the traces and have no interval.
  bool is_timed = false;
  std::optional<Speedup> speedup;
  VariantVerdict verdict{};
  Results results{};
  std::vector<std::string> notes;

  std::vector<StatsTable> tables;
  std::vector<Finding> findings_gone;
  std::vector<Finding> findings_new;
  std::vector<Finding> findings_kept;

  // Also true if the later run failed or its results differ.
  bool is_slower_by(double percent) const;
};

// Two whole experiment files give a comparison for each variant that is in both.
std::vector<Comparison> compare(const Subject& before, const Subject& after,
                                const std::optional<std::string>& range);

}  // namespace warpwise
