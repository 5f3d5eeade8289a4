// The one structure of findings that every report shows.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "analysis/job/rank_summary.hpp"
#include "analysis/kernel/kernel_report.hpp"
#include "analysis/model/language.hpp"
#include "analysis/model/overview.hpp"
#include "analysis/model/remedy.hpp"
#include "analysis/model/speedup.hpp"
#include "analysis/replay/activity.hpp"
#include "collector/store/binary_fix.hpp"

namespace warpwise {

struct Repetition {
  std::int64_t iterations = 0;
  Place place;
};

// A measured variant that was written to remove a finding.
struct Rerun {
  std::string variant;
  VariantVerdict verdict;
  Results results;
  std::optional<Speedup> speedup;
  bool follows_remedy = false;
  std::string parent = {};  // Set if that is another variant, whose gain `speedup` includes.
  Speedup over_parent = {};
};

// What a remedy is predicted to bring. Nothing is set if that is unknown.
struct Gain {
  std::optional<Speedup> speedup;
  std::optional<double> at_most;  // Where only a bound is known.
  std::optional<Speedup> steady;  // Of the main loops, if that is far more.
  std::optional<double> steady_at_most;

  std::vector<std::string> includes;  // Rules whose remedies this one's needs, and counts.
  std::optional<Speedup> alone;       // Without those.
  std::vector<std::string> after;     // Rules whose remedies come first; the gain is on top.
};

struct Finding {
  std::string rule;
  std::string title;
  std::string cause;
  std::vector<std::string> evidence;
  std::optional<Repetition> loop;
  std::vector<BlamedPlace> places;
  Gain gain;
  Remedy remedy;
  FixSet fixes;  // With which `try` imitates the remedy and what that needs; often none.
  std::vector<Rerun> reruns;

  enum Standing { last, by_stake, first } standing = by_stake;
  std::string subject;      // Tells findings of one rule apart, and matches them across files.
  Nanos time_at_stake = 0;  // What its remedy saves, or a guess at that which only ranks it.
  std::map<std::string, std::int64_t> figures;
  IntervalSet proof;  // Where on the timeline it shows.
};

inline bool is_failure(const Finding& finding) {
  return finding.standing == Finding::first;
}

// The fastest of those that follow its remedy, or else of all. Null if there is none.
const Rerun* best_rerun(const Finding& finding);

inline bool is_unknown(std::string_view reason) {
  return reason.starts_with("Unknown");
}

struct RuledOut {
  std::string rule;
  std::string reason;
  bool is_absent = false;  // The program does nothing of the kind.

  bool is_unknown() const { return warpwise::is_unknown(reason); }
};

struct PlannedFix {
  std::string rule;
  Speedup speedup;  // With those before it.
};

// Of the span as it would have run without the tracer.
struct Forecast {
  Nanos time = 0;
  Breakdown breakdown;
  bool is_calibrated = false;
  std::optional<Repetition> main_loop;
  std::vector<PlannedFix> plan;  // The best combination, in the order to follow.
};

struct Advice {
  Overview overview;
  Forecast forecast;
  std::vector<Finding> findings;  // Best first.
  std::vector<RuledOut> ruled_out;
  std::vector<KernelReport> kernels;  // Those that `--deep` chose.
  bool offers_deep = false;           // Kernels hold the time, and only that can say why.
  std::vector<RankSummary> ranks;     // Empty unless there are several.
};

// Applies every rule. An Advisor does that for several files.
Advice advise(const Scope& scope, std::optional<Language> language = {});

std::vector<std::string> rule_names();

}  // namespace warpwise
