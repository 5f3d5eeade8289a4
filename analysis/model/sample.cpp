#include "analysis/model/sample.hpp"

#include <cmath>
#include <numbers>

#include "analysis/model/units.hpp"

namespace warpwise {
namespace {

// A few kernels among endless polling, or one burst in a long idle run, cannot be sampled.
constexpr std::int64_t most_events_a_work = 100;
constexpr double most_bias = 0.25;

std::int64_t events_in(const Scope& scope) {
  return std::ssize(scope.work()) +
         std::ranges::count_if(scope.trace().all<Call>(),
                               [&](const Call& call) { return scope.includes(call.start); });
}

// `stretches` are in order, on a clock that stands still between the parts of the span.
IntervalSet place_within(const IntervalSet& span, const std::vector<Interval>& stretches) {
  std::vector<Interval> placed;
  auto next = stretches.begin();
  Nanos clock = 0;
  for (const Interval& part : span.parts()) {
    const Nanos shift = part.start - clock;
    clock += part.length();
    for (; next != stretches.end() && next->start < clock; ++next) {
      placed.push_back(
          {std::max(part.start, next->start + shift), std::min(part.end, next->end + shift)});
      if (next->end > clock) break;
    }
  }
  return IntervalSet(std::move(placed));
}

}  // namespace

std::optional<Scope> sample_of(const Scope& scope, SampleSize size) {
  const std::int64_t events = events_in(scope);
  if (events <= size.most_whole) return {};
  const double period = ratio(scope.span().length(), size.stretches);
  const double length = period * ratio(size.wanted, events);
  std::vector<Interval> stretches;
  for (std::int64_t index = 0; index < size.stretches; ++index) {
    // Each lies elsewhere in its period, so that they cannot keep time with a loop of the program.
    double whole = 0;
    const double phase = std::modf(static_cast<double>(index) * std::numbers::phi, &whole);
    const double start = (static_cast<double>(index) * period) + (phase * (period - length));
    stretches.push_back({std::llround(start), std::llround(start + length)});
  }
  Scope sample(scope.trace(), place_within(scope.span(), stretches));
  const std::int64_t caught = std::ssize(sample.work());
  const double density = ratio(caught, std::ssize(scope.work())) * period / length;
  if (caught * most_events_a_work < size.wanted || std::abs(density - 1) > most_bias) return {};
  return sample;
}

}  // namespace warpwise
