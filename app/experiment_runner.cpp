#include "app/experiment_runner.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <random>

#include "analysis/experiment/fix_search.hpp"
#include "analysis/experiment/outcome.hpp"
#include "analysis/model/units.hpp"
#include "analysis/rules/binary_fixes.hpp"
#include "app/variant_runs.hpp"
#include "collector/launch/mapped_file.hpp"
#include "collector/rerun/fix_obstacles.hpp"
#include "collector/rerun/printed_lines.hpp"

namespace warpwise {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::size_t most_rounds = 1000;

// A fix may make a race, which need not show in every run.
constexpr int digests_with_fixes = 2;

struct Contestant {
  VariantPlan plan;
  Variant row = {};
  std::optional<ReadbackCoverage> coverage = {};
  Judgement judgement = {};
  std::vector<Timing> timings = {};
  PrintedLines printed = {};
  std::map<BinaryFix, FixEffect> effects = {};

  bool is_in() const { return row.state == VariantState::measured; }
  bool has_fixes() const { return !plan.fixes.empty(); }
  bool is_only_fixes() const { return plan.name == name_of(plan.fixes); }
  bool has_no_effect() const {
    return is_only_fixes() && std::ranges::all_of(effects, [](const auto& fix) {
             return fix.second.changed_calls == 0;
           });
  }
};

void describe_by_its_fixes(VariantPlan& plan) {
  if (plan.fixes.size() == 1) plan.description = description_of(*plan.fixes.begin());
  plan.rules.clear();
  for (const BinaryFix fix : plan.fixes) plan.rules.emplace_back(rule_of(fix));
}

void decline(const FixSet& fixes, const std::map<BinaryFix, std::string>& reasons) {
  for (const BinaryFix fix : fixes) {
    if (const auto reason = reasons.find(fix); reason != reasons.end() && !reason->second.empty()) {
      throw VariantEnded(VariantState::skipped,
                         fmt::format("{} does not apply. {}", fixes.size() > 1 ? label(fix) : "It",
                                     reason->second),
                         {});
    }
  }
}

}  // namespace

class ExperimentRunner::Session {
 public:
  Session(ExperimentRunner& runner, const Plan& plan)
      : runner_(runner),
        plan_(plan),
        runs_(plan, runner.options_.in_place, runner.input_),
        chooses_fixes_(plan.variants.size() == 1 && plan.variants[0].fixes.empty()) {
    for (const VariantPlan& variant : plan.variants) contestants_.push_back({variant});
  }

  void run() {
    Experiment experiment{
        plan_.name,
        plan_.description,
        plan_.range,
        {},
        {},
        std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count()};
    try {
      for (Contestant& contestant : contestants_) attempt(contestant, &Session::admit);
      if (chooses_fixes_ && contestants_.front().is_in()) choose_fixes();
      time_in_rounds();
    } catch (const Stopped&) {
      experiment.interrupted = true;
    }
    experiment.check = runs_.describe_check(std::ranges::any_of(
        contestants_, [](const Contestant& one) { return one.has_fixes() && one.is_in(); }));
    experiment.devices = fmt::to_string(fmt::join(devices_, ", "));
    store(runner_.rows_.add(experiment));
  }

 private:
  void show(const std::string& activity) const {
    runner_.options_.show_progress(plan_.name + ": " + activity);
  }

  // Whatever happens to one variant, the others go on.
  void attempt(Contestant& contestant, void (Session::*step)(Contestant&)) {
    try {
      (this->*step)(contestant);
    } catch (const VariantEnded& end) {
      contestant.row.state = end.state;
      contestant.row.output = end.output;
      // Only the fix can have made it fail where the baseline did not.
      const bool is_broken = contestant.is_only_fixes() && end.state == VariantState::failed;
      contestant.judgement = {is_broken ? Results::different : Results::unverified, end.what()};
    }
  }

  // The traced run also warms the caches for the timed ones.
  void admit(Contestant& contestant) {
    const VariantPlan& plan = contestant.plan;

    if (contestant.is_only_fixes() && !contestants_.front().is_in())
      throw VariantEnded(VariantState::skipped, "The baseline could not be measured.", {});
    if (contestant.is_only_fixes()) decline(plan.fixes, obstacles_);
    show(fmt::format("{} {}", plan.build.empty() ? "tracing" : "building and tracing", plan.name));
    trace(contestant);
    if (reference_ == nullptr) reference_ = &contestant;
    if (plan_.results.empty()) {
      check_readback(contestant);
    } else {
      check_outputs(contestant);
    }
    if (contestant.row.state == VariantState::unfinished)
      contestant.row.state = VariantState::measured;
  }

  void trace(Contestant& contestant) {
    const bool is_first = &contestant == &contestants_.front();
    const auto [trace, measured] =
        runs_.trace(contestant.plan, runner_.options_.anonymous, is_first && may_have_fixes(),
                    [&](const Trace& kept) {
                      contestant.row.traced_run = runner_.writer_.finish_run(kept);
                      for (const Device& device : kept.all<Device>()) devices_.insert(device.name);
                    });
    contestant.coverage.emplace(trace);
    contestant.effects = measured.effects;
    if (contestant.has_fixes())
      decline(contestant.plan.fixes, obstacles_to_fixes(trace, measured.census));
    if (is_first && may_have_fixes()) obstacles_ = obstacles_to_fixes(trace, measured.census);
    if (is_first && chooses_fixes_)
      objections_ = objections_to_fixes(plan_.range.empty() ? Scope(trace)
                                                            : Scope::of_range(trace, plan_.range));
  }

  bool may_have_fixes() const {
    return chooses_fixes_ || std::ranges::any_of(contestants_, &Contestant::has_fixes);
  }

  Contestant& add_fixes(const FixSet& fixes) {
    return contestants_.emplace_back(with_fixes(plan_.variants.front(), fixes));
  }

  // A fix that changes nothing alone may still work with others, as graphs do once syncs are gone.
  void choose_fixes() {
    FixSet sound;
    for (const BinaryFix fix : all_fixes) {
      Contestant& alone = add_fixes({fix});
      attempt(alone, objections_[fix].empty() ? &Session::admit : &Session::pass_over);
      if (alone.is_in() && !is_wrong(alone)) sound.insert(fix);
    }
    if (sound.size() > 1) attempt(add_fixes(sound), &Session::admit);
    if (sound.size() > 2) narrow_down(sound);
  }

  void pass_over(Contestant& alone) {
    throw VariantEnded(VariantState::skipped,
                       "Not tried. " + objections_[*alone.plan.fixes.begin()], {});
  }

  // The first round shows whether a part of the combination may do better than all of it.
  void narrow_down(const FixSet& all) {
    time_round(next_round(), "round 1");
    const Contestant& baseline = contestants_.front();
    if (!baseline.is_in()) return;
    std::map<FixSet, std::optional<double>> speedups;
    for (const Contestant& contestant : contestants_) {
      std::optional<double>& speedup = speedups[contestant.plan.fixes];
      if (contestant.is_in() && !is_wrong(contestant)) {
        speedup = contestant.has_no_effect()
                      ? 1
                      : ratio(Times(baseline.timings).median(), Times(contestant.timings).median());
      }
    }
    for (const FixSet& fixes : narrower_combinations(all, speedups)) {
      Contestant& narrower = add_fixes(fixes);
      attempt(narrower, &Session::admit);
      if (narrower.is_in()) time_round({&narrower}, "round 1");
    }
  }

  // Of a run that has succeeded.
  void keep_signs(Contestant& contestant, const MeasuredRun& run) {
    contestant.effects = run.effects;
    if (plan_.results.empty() && may_have_fixes())
      contestant.printed.add_run(MappedFile(runs_.latest_standard_output()).bytes());
  }

  spool::Digest digest(Contestant& contestant) {
    const MeasuredRun run = runs_.digest(contestant.plan);
    keep_signs(contestant, run);
    return run.digest;
  }

  void check_outputs(Contestant& contestant) {
    const Judgement& latest = runs_.latest_outputs();
    if (&contestant == reference_ && latest.results == Results::different) {
      doubt_ = fmt::format(
          "The baseline does not repeat its own results. {} Raise the tolerance, or use "
          "ignore_lines.",
          latest.reason);
    } else if (contestant.judgement.results == Results::same) {
      contestant.judgement = latest;
    }
  }

  void check_readback(Contestant& contestant) {
    if (!doubt_.empty()) return;
    show("checking the results of " + contestant.plan.name);
    const Readback readback = contestant.coverage->with(digest(contestant));
    if (&contestant == reference_ || !reference_readback_) {
      reference_ = &contestant;
      reference_readback_ = readback;
    }
    contestant.judgement = compare_readbacks(*reference_readback_, readback);
    for (int run = 1; contestant.has_fixes() && run < digests_with_fixes &&
                      contestant.judgement.results == Results::same;
         ++run) {
      contestant.judgement =
          compare_readbacks(*reference_readback_, contestant.coverage->with(digest(contestant)));
    }
    // Two runs of a program with atomics can agree by luck, so a difference is worth a further one.
    const bool worth_repeating = &contestant == reference_
                                     ? readback.digest.bytes > 0
                                     : contestant.judgement.results == Results::different;
    if (worth_repeating && reference_->row.state != VariantState::failed)
      attempt(*reference_, &Session::repeat_reference);
  }

  void repeat_reference(Contestant& reference) {
    const spool::Digest again = digest(reference);
    if (compare_readbacks({reference_readback_->digest, {}}, {again, {}}).results == Results::same)
      return;
    doubt_ =
        "The baseline copies back other data each time, as programs with atomics or random seeds "
        "do.";
  }

  void time_once(Contestant& contestant) {
    runner_.gpu_watch_.before_run();
    const MeasuredRun run = runs_.time(contestant.plan);
    Timing& timing = contestant.timings.emplace_back(Timing{{}, run.span, run.whole});
    runner_.gpu_watch_.judge(run.gpus, timing);
    keep_signs(contestant, run);
    if (!plan_.results.empty()) check_outputs(contestant);
  }

  // The baseline runs in every round that any variant does.
  std::vector<Contestant*> next_round() {
    std::vector<Contestant*> round;
    for (Contestant& contestant : contestants_) {
      if (contestant.is_in()) round.push_back(&contestant);
    }
    if (round.empty()) return {};
    Contestant* const baseline = round.front();
    if (round.size() > 1) round.erase(round.begin());
    const Times baseline_times(baseline->timings);
    std::erase_if(round, [&](Contestant* contestant) {
      const Times own_times(contestant->timings);
      const TimePair times = TimePair(baseline_times, own_times).in_common_rounds();
      return is_wrong(*contestant) || contestant->has_no_effect()
                 ? own_times.size() >= least_runs
                 : is_settled(times.before, times.after);
    });
    if (!round.empty() && round.front() != baseline) round.push_back(baseline);
    std::ranges::shuffle(round, random_);
    return round;
  }

  void time_round(const std::vector<Contestant*>& round, const std::string& title) {
    for (Contestant* contestant : round) {
      show(fmt::format("{}, timing {}", title, contestant->plan.name));
      attempt(*contestant, &Session::time_once);
    }
  }

  void time_in_rounds() {
    const auto start = Clock::now();
    Seconds last_round{};
    for (std::size_t number = contestants_.front().timings.size() + 1; number <= most_rounds;
         ++number) {
      const auto round_start = Clock::now();
      const std::vector<Contestant*> round = next_round();
      if (round.empty() || (number > least_runs && round_start - start + last_round > plan_.budget))
        return;
      time_round(round, fmt::format("round {}, {:.0f} of {:.0f} s", number,
                                    Seconds(round_start - start).count(), plan_.budget.count()));
      last_round = Clock::now() - round_start;
    }
  }

  // Of one that is in. What a fix makes the host read too early shows only in what it prints.
  Judgement judgement_of(const Contestant& contestant) const {
    if (contestant.is_only_fixes()) {
      if (const auto difference = contestants_.front().printed.difference_in(contestant.printed))
        return {Results::different, *difference};
    }
    return doubt_.empty() ? contestant.judgement : Judgement{Results::unverified, doubt_};
  }

  bool is_wrong(const Contestant& contestant) const {
    return judgement_of(contestant).results == Results::different;
  }

  Judgement final_judgement(const Contestant& contestant) const {
    if (!contestant.is_in()) return contestant.judgement;
    Judgement judgement = judgement_of(contestant);
    if (plan_.results.empty() && judgement.results != Results::same) {
      judgement.reason +=
          " A [check] in the variant file compares outputs instead, with a tolerance.";
    }
    if (contestant.plan.build != plan_.variants.front().build &&
        runs_.workspace().build_changed_nothing(contestant.plan)) {
      judgement.reason +=
          fmt::format("{}Its build changed no file; force a rebuild, as `make -B` does.",
                      judgement.reason.empty() ? "" : " ");
    }
    return judgement;
  }

  void store(Id<Experiment> experiment) {
    Experiments& rows = runner_.rows_;
    std::map<std::string, Id<Variant>> ids;
    for (Contestant& contestant : contestants_) {
      VariantPlan& plan = contestant.plan;
      if (contestant.is_only_fixes()) describe_by_its_fixes(plan);
      const auto [results, reason] = final_judgement(contestant);
      const Id<Variant> id =
          rows.add(Variant{experiment, plan.parent.empty() ? Id<Variant>() : ids[plan.parent],
                           contestant.row.traced_run, plan.name, plan.description, plan.build,
                           contestant.row.state, results, reason, contestant.row.output});
      ids[plan.name] = id;
      for (const std::string& rule : plan.rules)
        rows.add(VariantRule{id, rule, !plan.has_own_remedy});
      for (const BinaryFix fix : plan.fixes) {
        const auto& [changed_calls, note] = contestant.effects[fix];
        rows.add(VariantFix{id, fix, changed_calls, note});
      }
      for (const auto& [path, text] : plan.sources) rows.add(VariantSource{id, path, text});
      for (Timing timing : contestant.timings) {
        timing.variant = id;
        rows.add(timing);
      }
    }
  }

  ExperimentRunner& runner_;
  const Plan& plan_;
  VariantRuns runs_;
  const bool chooses_fixes_;
  std::deque<Contestant> contestants_;
  std::map<BinaryFix, std::string> obstacles_;  // In the baseline, to the fixes that they rule out.
  std::map<BinaryFix, std::string> objections_;  // To those that would not gain.
  std::set<std::string> devices_;
  std::mt19937 random_{std::random_device()()};

  Contestant* reference_ =
      nullptr;  // The first that ran; the others' results are held against its.
  std::optional<Readback> reference_readback_;
  std::string doubt_;  // Why no results can be verified.
};

ExperimentRunner::ExperimentRunner(TraceWriter& writer, RunnerOptions options)
    : writer_(writer), options_(std::move(options)) {}

void ExperimentRunner::run(const Plan& plan) {
  Session(*this, plan).run();
}

std::filesystem::path ExperimentRunner::publish() {
  writer_.write_experiments(rows_);
  return writer_.publish();
}

}  // namespace warpwise
