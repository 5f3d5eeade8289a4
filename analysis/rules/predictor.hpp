#pragma once

#include <bitset>
#include <unordered_map>

#include "analysis/rules/rule.hpp"

namespace warpwise {

// By place in all_rules().
using RuleSet = std::bitset<64>;

// The number of rules for a name that is none of them.
std::size_t index_of_rule(std::string_view rule);

RuleSet set_of(std::string_view rule);
std::vector<std::string> names_in(RuleSet rules);

// Replays a run with any choice of fixes, each choice once.
class Predictor {
 public:
  explicit Predictor(const Replay& replay) : replay_(replay), fixes_(all_rules().size()) {}

  void add(std::size_t rule, Fix fix);
  RuleSet available() const { return available_; }
  const Fix& fix(std::size_t rule) const { return fixes_[rule]; }

  // Those of a fix's needs that there is something to do for.
  RuleSet needs_of(std::size_t rule) const;

  // Replays these side by side, so that asking for them later costs nothing.
  void prepare(std::vector<RuleSet> choices);

  RunTime time(RuleSet fixes);

  // Of adding `fixes` to a program that already has `done`.
  Speedup speedup(RuleSet fixes, RuleSet done = {}, Nanos RunTime::*part = &RunTime::span);

 private:
  RunTime replay_with(RuleSet fixes) const;

  const Replay& replay_;
  std::vector<Fix> fixes_;
  RuleSet available_;
  std::unordered_map<RuleSet, RunTime> times_{{RuleSet(), replay_.time()}};
};

}  // namespace warpwise
