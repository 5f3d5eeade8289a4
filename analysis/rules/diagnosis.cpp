#include "analysis/rules/diagnosis.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/model/units.hpp"

namespace warpwise {
namespace {

// A smaller gain is not worth a reader's attention.
constexpr double least_gain = 1.1;

// More is asked of a mere bound, and of a fix that pays only once others are made.
constexpr double least_bound = 1.5;
constexpr double least_later_gain = 1.25;

// A fix that adds less to those above it has the same cause.
constexpr double least_addition = 1.05;

// A gain in the steady state counts even in a short test run, unless it is lost in it.
constexpr double least_gain_of_span = 1.01;

constexpr std::size_t most_later_findings = 2;

}  // namespace

struct Diagnosis::Weighed {
  std::size_t rule = 0;
  RuleSet includes;
  RuleSet after;
  Nanos stake = 0;
  bool is_worthwhile = false;

  RuleSet own() const { return RuleSet().set(rule); }
  RuleSet fixes() const { return own() | includes; }
};

Diagnosis::Diagnosis(const Scope& scope, std::optional<Language> language) : replay_(scope) {
  if (!language) language = language_of(scope.trace());
  for (const NamedRule& rule : all_rules()) {
    AdviceText& text = texts_.emplace_back(rule.name, *language);
    Verdict& verdict =
        verdicts_.emplace_back(scope.work().empty() && rule.apply != find_launch_failure
                                   ? "Unknown: no GPU work was recorded."
                                   : rule.apply(replay_, text));
    if (auto* suspicion = std::get_if<Suspicion>(&verdict))
      predictor_.add(verdicts_.size() - 1, std::move(suspicion->fix));
  }
}

bool Diagnosis::is_worthwhile(RuleSet fixes, RuleSet done, double least) {
  const double whole = predictor_.speedup(fixes, done).expected;
  return whole >= least || (whole >= least_gain_of_span &&
                            predictor_.speedup(fixes, done, &RunTime::steady).expected >= least);
}

// If the fixes that this one needs bring more than it does, they are the cause and come first.
Diagnosis::Weighed Diagnosis::weigh(std::size_t rule) {
  Weighed weighed{rule, {}, {}};
  const RuleSet own = weighed.own();
  const bool is_bound = predictor_.fix(rule).trust == Fix::bound;
  RuleSet needs = predictor_.needs_of(rule);
  if (!is_worthwhile(needs, own, least_addition)) needs.reset();
  const bool needs_lead =
      predictor_.speedup(needs).expected > predictor_.speedup(own, needs).expected;
  (needs_lead && !is_bound ? weighed.after : weighed.includes) = needs;
  weighed.is_worthwhile = is_worthwhile(own, needs, is_bound ? least_bound : least_gain);
  weighed.stake =
      predictor_.time(weighed.after).span - predictor_.time(weighed.after | weighed.fixes()).span;
  if (is_bound) weighed.stake /= bound_to_stake;
  return weighed;
}

void Diagnosis::report(const Weighed& weighed, Advice& advice) {
  Finding& finding =
      advice.findings.emplace_back(std::get<Suspicion>(verdicts_[weighed.rule]).finding);
  finding.time_at_stake = weighed.stake;
  Gain& gain = finding.gain;
  const Speedup speedup = predictor_.speedup(weighed.fixes(), weighed.after);
  if (predictor_.fix(weighed.rule).trust == Fix::bound) {
    gain.at_most = speedup.expected;
    return;
  }
  gain = {.speedup = speedup,
          .at_most = {},
          .steady = {},
          .includes = names_in(weighed.includes),
          .alone = {},
          .after = names_in(weighed.after)};
  if (weighed.includes.any()) gain.alone = predictor_.speedup(weighed.own());
  const Speedup steady = predictor_.speedup(weighed.fixes(), weighed.after, &RunTime::steady);
  if (steady.low > speedup.expected) gain.steady = steady;
}

void Diagnosis::dismiss(std::size_t rule, std::string_view key, double gain, RuleSet others,
                        Advice& advice) {
  AdviceText& text = texts_[rule];
  text.set("gain", format_factor(gain))
      .set("others", fmt::format("{}", fmt::join(names_in(others), " and ")));
  advice.ruled_out.push_back({std::string(all_rules()[rule].name), text(key)});
}

// The one that gains most by itself comes first.
void Diagnosis::add_to_plan(RuleSet fixes, RuleSet& done, Advice& advice) {
  std::vector<std::string> rules = names_in(fixes & ~done);
  std::ranges::stable_sort(
      rules, {}, [&](const std::string& rule) { return predictor_.time(set_of(rule)).span; });
  for (const std::string& rule : rules) {
    done |= set_of(rule);
    advice.forecast.plan.push_back({rule, predictor_.speedup(done)});
  }
}

Forecast Diagnosis::forecast() const {
  Forecast forecast{replay_.scope().work().empty() ? 0 : replay_.time().span,
                    replay_.breakdown(),
                    replay_.costs().is_calibrated,
                    {},
                    {}};
  if (replay_.has_steady_state()) {
    const Loop& loop = *std::ranges::max_element(replay_.loops(), {}, &Loop::gpu_time);
    forecast.main_loop = {loop.iterations, place_of(replay_.trace(), loop.site)};
  }
  return forecast;
}

Advice Diagnosis::advice() {
  Advice advice;
  advice.forecast = forecast();
  std::vector<std::size_t> suspected;
  std::vector<RuleSet> choices;
  for (std::size_t rule = 0; rule < verdicts_.size(); ++rule) {
    if (const auto* found = std::get_if<std::vector<Finding>>(&verdicts_[rule])) {
      advice.findings.insert(advice.findings.end(), found->begin(), found->end());
    } else if (const auto* reason = std::get_if<std::string>(&verdicts_[rule])) {
      advice.ruled_out.push_back({std::string(all_rules()[rule].name), *reason});
    } else {
      suspected.push_back(rule);
      choices.insert(choices.end(), {RuleSet().set(rule), predictor_.needs_of(rule).set(rule)});
    }
  }
  predictor_.prepare(choices);
  std::vector<Weighed> ranked;
  for (const std::size_t rule : suspected) ranked.push_back(weigh(rule));
  std::ranges::stable_sort(ranked, std::greater(), [](const Weighed& one) {
    return std::pair(one.is_worthwhile, one.stake);
  });

  RuleSet done;
  RuleSet leading;  // Those in the plan that have a finding.
  std::size_t later_findings = 0;
  for (Weighed& weighed : ranked) {
    const RuleSet own = weighed.own();
    const Speedup alone = predictor_.speedup(own);
    if (predictor_.fix(weighed.rule).trust == Fix::bound) {
      weighed.is_worthwhile ? report(weighed, advice)
                            : dismiss(weighed.rule, "ruled_out.small", alone.expected, {}, advice);
    } else if (weighed.is_worthwhile &&
               ((own & done).any() ||
                is_worthwhile(weighed.fixes() | weighed.after, done, least_addition))) {
      report(weighed, advice);
      add_to_plan(weighed.fixes() | weighed.after, done, advice);
      leading |= own;
    } else if (weighed.is_worthwhile || (own & done).any()) {
      dismiss(weighed.rule, weighed.is_worthwhile ? "ruled_out.covered" : "ruled_out.part",
              alone.expected, leading, advice);
    } else if (done.any() && later_findings < most_later_findings &&
               is_worthwhile(own, done, least_later_gain)) {
      ++later_findings;
      report(
          {weighed.rule, {}, done, predictor_.time(done).span - predictor_.time(done | own).span},
          advice);
      add_to_plan(own, done, advice);
    } else {
      dismiss(weighed.rule, "ruled_out.small", alone.high, {}, advice);
    }
  }
  return advice;
}

std::optional<Speedup> Diagnosis::predict(RuleSet rules, RuleSet postponed) {
  RuleSet fixes = rules;
  for (std::size_t rule = 0; rule < verdicts_.size(); ++rule) {
    if (!rules[rule]) continue;
    if (std::holds_alternative<std::vector<Finding>>(verdicts_[rule]) ||
        predictor_.fix(rule).trust == Fix::bound)
      return {};
    fixes |= predictor_.needs_of(rule) & ~postponed;
  }
  if (fixes.none() || replay_.scope().work().empty()) return {};
  return predictor_.speedup(fixes);
}

}  // namespace warpwise
