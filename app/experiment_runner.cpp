#include "app/experiment_runner.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <random>

#include "analysis/experiment/outcome.hpp"
#include "app/variant_runs.hpp"

namespace warpwise {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::size_t most_rounds = 1000;

struct Contestant {
  const VariantPlan& plan;
  Variant row;
  std::optional<ReadbackCoverage> coverage = {};
  Judgement judgement = {};
  std::vector<Timing> timings = {};

  bool is_in() const { return row.state == VariantState::measured; }
};

}  // namespace

class ExperimentRunner::Session {
 public:
  Session(ExperimentRunner& runner, const Plan& plan)
      : runner_(runner), plan_(plan), runs_(plan, runner.options_.in_place, runner.input_) {
    for (const VariantPlan& variant : plan.variants) contestants_.push_back({variant, {}});
  }

  void run() {
    Experiment experiment{
        plan_.name,
        plan_.description,
        plan_.range,
        runs_.describe_check(),
        {},
        std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count()};
    try {
      for (Contestant& contestant : contestants_) attempt(contestant, &Session::admit);
      time_in_rounds();
    } catch (const Stopped&) {
      experiment.interrupted = true;
    }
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
      contestant.judgement = {Results::unverified, end.what()};
    }
  }

  // The traced run also warms the caches for the timed ones.
  void admit(Contestant& contestant) {
    show(fmt::format(
        "{} {} ({} of {})", contestant.plan.build.empty() ? "tracing" : "building and tracing",
        contestant.plan.name, &contestant - contestants_.data() + 1, contestants_.size()));
    runs_.trace(contestant.plan, runner_.options_.anonymous, [&](const Trace& trace) {
      contestant.row.traced_run = runner_.writer_.finish_run(trace);
      contestant.coverage.emplace(trace);
      for (const Device& device : trace.all<Device>()) devices_.insert(device.name);
    });
    if (reference_ == nullptr) reference_ = &contestant;
    plan_.results.empty() ? check_readback(contestant) : check_outputs(contestant);
    if (contestant.row.state == VariantState::unfinished)
      contestant.row.state = VariantState::measured;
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
    const Readback readback = contestant.coverage->with(runs_.digest(contestant.plan));
    if (&contestant == reference_ || !reference_readback_) {
      reference_ = &contestant;
      reference_readback_ = readback;
    }
    contestant.judgement = compare_readbacks(*reference_readback_, readback);
    // Two runs of a program with atomics can agree by luck, so a difference is worth a further one.
    const bool worth_repeating = &contestant == reference_
                                     ? readback.digest.bytes > 0
                                     : contestant.judgement.results == Results::different;
    if (worth_repeating && reference_->row.state != VariantState::failed)
      attempt(*reference_, &Session::repeat_reference);
  }

  void repeat_reference(Contestant& reference) {
    const spool::Digest again = runs_.digest(reference.plan);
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
      const bool is_wrong = contestant->judgement.results == Results::different && doubt_.empty();
      return is_wrong ? own_times.size() >= least_runs : is_settled(times.before, times.after);
    });
    if (!round.empty() && round.front() != baseline) round.push_back(baseline);
    std::ranges::shuffle(round, random_);
    return round;
  }

  void time_in_rounds() {
    const auto start = Clock::now();
    Seconds last_round{};
    for (std::size_t number = 1; number <= most_rounds; ++number) {
      const auto round_start = Clock::now();
      const std::vector<Contestant*> round = next_round();
      if (round.empty() || (number > least_runs && round_start - start + last_round > plan_.budget))
        return;
      for (Contestant* contestant : round) {
        show(fmt::format("round {}, {:.0f} of {:.0f} s, timing {}", number,
                         Seconds(Clock::now() - start).count(), plan_.budget.count(),
                         contestant->plan.name));
        attempt(*contestant, &Session::time_once);
      }
      last_round = Clock::now() - round_start;
    }
  }

  Judgement final_judgement(const Contestant& contestant) const {
    if (!contestant.is_in()) return contestant.judgement;
    Judgement judgement =
        doubt_.empty() ? contestant.judgement : Judgement{Results::unverified, doubt_};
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
      const VariantPlan& plan = contestant.plan;
      const auto [results, reason] = final_judgement(contestant);
      const Id<Variant> id =
          rows.add(Variant{experiment, plan.parent.empty() ? Id<Variant>() : ids[plan.parent],
                           contestant.row.traced_run, plan.name, plan.description, plan.build,
                           contestant.row.state, results, reason, contestant.row.output});
      ids[plan.name] = id;
      for (const std::string& rule : plan.rules)
        rows.add(VariantRule{id, rule, !plan.has_own_remedy});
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
  std::vector<Contestant> contestants_;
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
