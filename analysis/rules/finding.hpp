// The one structure of findings that every report shows.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "analysis/experiment/outcome.hpp"
#include "analysis/model/overview.hpp"
#include "analysis/model/place.hpp"

namespace warpwise {

struct Remedy {
  std::string language;
  std::string text;
  std::string before;
  std::string after;
};

struct BlamedPlace {
  std::string what;  // What happens there: "5,000 launches of jacobi".
  Place place;
};

// A measured variant that was written to remove a finding.
struct Rerun {
  std::string variant;
  VariantVerdict verdict;
  Results results;
  std::optional<Speedup> speedup;
};

struct Finding {
  std::string rule;
  std::string title;
  std::string cause;
  std::vector<std::string> evidence;
  std::vector<BlamedPlace> places;
  Remedy remedy;
  std::vector<Rerun> reruns;

  bool is_failure = false;
  std::string subject;      // Tells findings of one rule apart, and matches them across files.
  Nanos time_at_stake = 0;  // Measured in the trace; not a prediction of the gain.
  std::map<std::string, std::int64_t> figures;
  IntervalSet proof;  // Where on the timeline it shows.
};

struct RuledOut {
  std::string rule;
  std::string reason;
};

struct Advice {
  Overview overview;
  std::vector<Finding> findings;  // Failures first, then by the time at stake.
  std::vector<RuledOut> ruled_out;

  // Applies every rule. Across files, the worst case of each finding stands for all.
  void add(const Scope& scope);
};

std::vector<std::string> rule_names();

}  // namespace warpwise
