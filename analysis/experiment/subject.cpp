#include "analysis/experiment/subject.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "collector/store/reader.hpp"

namespace warpwise {
namespace fs = std::filesystem;
namespace {

// File names and variants may both hold colons.
std::size_t end_of_file_name(const std::string& reference) {
  std::error_code ignored;
  if (fs::exists(reference, ignored)) return reference.size();
  for (std::size_t at = reference.find(':'); at != reference.npos;
       at = reference.find(':', at + 1)) {
    if (fs::is_regular_file(reference.substr(0, at), ignored)) return at;
  }
  return reference.size();
}

// A variant with no parent follows the baseline.
bool descends_from(const Outcome& outcome, const VariantOutcome& variant,
                   const VariantOutcome& ancestor) {
  for (const VariantOutcome* at = outcome.find(variant.parent); at != nullptr;
       at = outcome.find(at->parent)) {
    if (at == &ancestor) return true;
  }
  return &ancestor == &outcome.variants.front() && &variant != &ancestor;
}

bool only_follows_remedies(const Outcome& outcome, const VariantOutcome& variant,
                           const VariantOutcome& ancestor) {
  for (const VariantOutcome* at = &variant; at != nullptr && at != &ancestor;
       at = outcome.find(at->parent)) {
    if (!at->follows_remedies) return false;
  }
  return true;
}

}  // namespace

Subject::Subject(const std::string& reference, Opener open) : open_(open) {
  if (open_ == nullptr) open_ = [](const fs::path& file) { return read_trace(file); };
  const std::size_t end = end_of_file_name(reference);
  file_ = reference.substr(0, end);
  if (fs::is_directory(file_)) job_ = std::make_shared<const Job>(file_, open_);
  outcomes_ = std::make_shared<const std::vector<Outcome>>(
      outcomes_of(!job_ && is_warpwise_file(file_) ? read_experiments(file_) : Experiments()));
  names_a_variant_ = end < reference.size();
  if (names_a_variant_ || !outcomes_->empty())
    choose(reference.substr(std::min(end + 1, reference.size())));
}

void Subject::choose(const std::string& name) {
  std::vector<std::string> names;
  int matches = 0;
  for (const Outcome& outcome : *outcomes_) {
    for (const VariantOutcome& variant : outcome.variants) {
      const std::string full_name = outcome.name + '/' + variant.name;
      names.push_back(outcomes_->size() > 1 ? full_name : variant.name);
      const bool wanted = name.empty()
                              ? variant_ == nullptr || (!variant_->traced_run && variant.traced_run)
                              : name == variant.name || name == full_name;
      if (!wanted) continue;
      outcome_ = &outcome;
      variant_ = &variant;
      ++matches;
    }
  }
  if (names.empty()) {
    throw std::runtime_error(
        fmt::format("{}: has no variants; `warpwise try` makes them", file_.string()));
  }
  if (matches != 1 && !name.empty()) {
    throw std::runtime_error(fmt::format("{}: has {} variant named \"{}\"; choose one of {}",
                                         file_.string(), matches == 0 ? "no" : "more than one",
                                         name, fmt::join(names, ", ")));
  }
}

Subject Subject::with(const Outcome& outcome, const VariantOutcome& variant) const {
  Subject other = *this;
  other.outcome_ = &outcome;
  other.variant_ = &variant;
  return other;
}

std::string Subject::reference() const {
  if (variant_ == nullptr) return file_;
  return fmt::format("{}:{}{}", file_.string(), outcomes_->size() > 1 ? outcome_->name + '/' : "",
                     variant_->name);
}

Trace Subject::read() const {
  if (!has_trace())
    throw std::runtime_error(
        fmt::format("{}: never ran, so it has no trace; name another variant", reference()));
  if (variant_ == nullptr) return job_ ? job_->all_ranks() : open_(file_);
  Trace trace = read_trace(file_, *variant_->traced_run);
  trace.run().name = fmt::format("{}/{}", outcome_->name, variant_->name);
  return trace;
}

Trace Subject::read_to_show() const {
  return job_ ? job_->ranks_to_show() : read();
}

void Subject::for_each_trace(const std::function<void(const Trace&)>& visit,
                             const Trace* at_hand) const {
  if (job_) return job_->for_each_rank(visit);
  at_hand != nullptr ? visit(*at_hand) : visit(read());
}

std::optional<std::string> Subject::timed_range() const {
  const bool was_timed = variant_ != nullptr && variant_->state == VariantState::measured;
  return was_timed && !outcome_->range.empty() ? std::optional(outcome_->range) : std::nullopt;
}

Scope Subject::scope(const Trace& trace, const std::optional<std::string>& range) const {
  const std::optional<std::string> name = range_or_timed(range);
  const bool is_idle_rank = job_ && trace.all<Kernel>().empty();
  return name && !is_idle_rank ? Scope::of_range(trace, *name) : Scope(trace);
}

void Subject::link_reruns(Advice& advice, const std::optional<std::string>& range) const {
  if (variant_ == nullptr || range != timed_range()) return;
  for (Finding& finding : advice.findings) {
    for (const VariantOutcome& other : outcome_->variants) {
      if (!std::ranges::contains(other.rules, finding.rule) ||
          !descends_from(*outcome_, other, *variant_))
        continue;
      Rerun rerun{other.name,
                  other.verdict,
                  results_between(*variant_, other),
                  {},
                  only_follows_remedies(*outcome_, other, *variant_)};
      if (other.speedup && variant_->speedup) {
        rerun.speedup = TimePair(variant_->times, other.times).in_common_rounds().speedup();
      }
      if (rerun.speedup) rerun.verdict = verdict_of(rerun.speedup->change());
      const VariantOutcome* parent = outcome_->find(other.parent);
      if (parent != nullptr && parent != variant_ && other.over_parent) {
        rerun.parent = parent->name;
        rerun.over_parent = *other.over_parent;
      }
      finding.reruns.push_back(rerun);
    }
  }
}

}  // namespace warpwise
