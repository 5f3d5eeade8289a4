#pragma once

#include <deque>

#include "analysis/rules/kernel_verdicts.hpp"
#include "analysis/rules/predictor.hpp"

namespace warpwise {

// Every rule's verdict on one scope, weighed by replay.
class Diagnosis {
 public:
  explicit Diagnosis(const Scope& scope, std::optional<Language> language = {});

  // With only the notices of an overview, and with its findings in no order.
  Advice advice();

  // Of following these rules' remedies and what they need, except for `postponed`. Nothing if any
  // one's gain is unknown.
  std::optional<Speedup> predict(RuleSet rules, RuleSet postponed);

  // The rest is of the fixes from outside, and stands in binary_fixes.cpp.

  // Why it is not worth a trial; empty if it is.
  std::string objection_to(BinaryFix fix);
  std::optional<Speedup> predict(const FixSet& fixes);
  SourceEdit edit_for(BinaryFix fix) const;

 private:
  struct Weighed;
  struct Planning;

  Weighed weigh(std::size_t rule);
  bool is_worthwhile(RuleSet fixes, RuleSet done, double least);
  void decide(const Weighed& weighed, Planning& planning);
  void report(const Weighed& weighed, Advice& advice);
  void dismiss(std::size_t rule, std::string_view key, double gain, RuleSet others, Advice& advice);
  void add_to_remedies(std::size_t rule, Advice& advice);
  void add_to_plan(RuleSet fixes, RuleSet& done, Advice& advice);
  Forecast forecast() const;
  void extend_to_whole(Advice& advice) const;

  bool is_left_to_trial(std::size_t rule) const;
  bool is_imitable(std::size_t rule) const;
  FixSet binary_fixes_for(std::size_t rule, RuleSet with) const;

  std::optional<Scope> sample_;
  Replay replay_;
  Nanos span_;
  Predictor predictor_{replay_};
  std::deque<AdviceText> texts_;
  KernelVerdicts kernels_{replay_, texts_};
  std::vector<Verdict> verdicts_;
};

}  // namespace warpwise
