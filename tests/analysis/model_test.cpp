#include "analysis/model/units.hpp"
#include "analysis/stats/range_gpu_time.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/random.hpp"
#include "tests/support/trace_builder.hpp"

namespace warpwise::test {
namespace {

TEST_CASE("a union of intervals covers what its parts cover", "[model][property]") {
  for (unsigned seed = 0; seed < 200; ++seed) {
    Random random(seed);
    std::vector<Interval> intervals(random.below(12U));
    std::vector<bool> covered(130);
    for (Interval& interval : intervals) {
      interval.start = random.below(100);
      interval.end = interval.start + random.below(30);
      std::fill(covered.begin() + interval.start, covered.begin() + interval.end, true);
    }
    const IntervalSet set(intervals);
    CHECK(set.length() == std::count(covered.begin(), covered.end(), true));
    const Nanos instant = random.below(130);
    CHECK((set.find(instant) != nullptr) == std::ranges::any_of(intervals, [&](Interval part) {
            return part.start <= instant && instant <= part.end;
          }));
  }
}

TEST_CASE("a range lasts until the work issued in it has finished", "[model]") {
  TraceBuilder made;
  const auto thread = made.thread();
  const auto stream = made.stream(StreamKind::legacy);
  const auto shape = made.shape("k");
  made.range(thread, "step", 100, 50);
  made.range(made.thread(), "step", 120, 50);
  made.range(thread, "step", 1000, 10);
  made.kernel(made.call(thread, "cudaLaunchKernel", 10, 5), stream, shape, 110, 20);
  made.kernel(made.call(thread, "cudaLaunchKernel", 160, 5), stream, shape, 300, 100);

  const Scope scope = Scope::of_range(made.trace, "step");
  CHECK(scope.work().size() == 1);
  CHECK(scope.span().length() == 300 + 10);
  CHECK(Scope(made.trace).span().length() == 290);
  CHECK_THROWS_WITH(Scope::of_range(made.trace, "stop"), ContainsSubstring("\"step\""));
}

TEST_CASE("GPU time under a range is that of the work issued in it", "[model][property]") {
  Random random(1);
  TraceBuilder made;
  const std::array threads{made.thread(), made.thread()};
  const auto stream = made.stream(StreamKind::legacy);
  for (int i = 0; i < 200; ++i) {
    made.copy(made.call(threads.at(random.below(2U)), "cudaMemcpy", random.below(1000), 1), stream,
              random.below(5000), random.below(50));
    made.range(threads.at(random.below(2U)), "r", random.below(1000), random.below(200));
  }
  const RangeGpuTime sums{Scope(made.trace)};
  for (const Range& range : made.trace.all<Range>()) {
    Nanos own = 0;
    Nanos all = 0;
    for (const Copy& copy : made.trace.all<Copy>()) {
      const Call& call = made.trace[copy.call];
      if (call.start < range.start || call.start >= end_of(range)) continue;
      all += copy.duration;
      own += call.thread == range.thread ? copy.duration : 0;
    }
    CHECK(sums.own(range).time == own);
    CHECK(sums.by_all_threads(range).time == all);
  }
}

TEST_CASE("figures have three significant digits", "[model]") {
  CHECK(format_time(Nanos{999}) == "999 ns");
  CHECK(format_time(Nanos{999'700}) == "1.00 ms");
  CHECK(format_time(Nanos{9'996}) == "10.0 us");
  CHECK(format_time(4000 * 1000 * ms) == "4000 s");
  CHECK(format_bytes(std::int64_t{12'800}) == "12.8 kB");
  CHECK(format_share(0.042) == "4.2%");
  CHECK(count_of(1'200'000, "copy", "copies") == "1,200,000 copies");
}

}  // namespace
}  // namespace warpwise::test
