// The GPU runs each kernel in less time than the host needs to hand it the next.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <optional>
#include <set>
#include <utility>

#include "analysis/model/quantile.hpp"
#include "analysis/model/units.hpp"
#include "analysis/rules/ranking.hpp"
#include "analysis/rules/rule.hpp"

namespace warpwise {
namespace {

// Fewer launches than this cost well under a millisecond, whatever their share.
constexpr std::int64_t least_launches = 100;

// Tracing adds up to half to the cost of a launch, so the idle time must be twice the usual share.
constexpr double least_idle_share = 2 * least_share;

// The longest pause that still counts as launching, in launch calls. An interpreter or a framework
// spends many of them on every operation.
constexpr Nanos longest_gap = 50;

// A launch may bring a few small copies, as an OpenACC region does. More make it a loop of copies.
constexpr int most_copies_a_launch = 8;

bool is_launched_kernel(const Work& work) {
  return work.kind == WorkKind::kernel && work.call && !work.in_graph;
}

// Looks back from a call over what its thread did before.
class CallHistory {
 public:
  explicit CallHistory(const Trace& trace)
      : trace_(trace),
        previous_(trace.all<Call>().size() + 1),
        feeds_gpu_(trace.all<String>().size() + 1) {
    std::vector<Id<Call>> latest(trace.all<Thread>().size() + 1);
    std::vector<bool> classified(feeds_gpu_.size());
    for (const Call& call : trace.all<Call>()) {
      const Id<Call> id = trace.all<Call>().id_of(call);
      previous_[id.value] = std::exchange(latest[call.thread.value], id);
      if (!classified[call.name.value])
        feeds_gpu_[call.name.value] = is_feeding(trace.text(call.name));
      classified[call.name.value] = true;
    }
  }

  // Calls visit(call) for each call before `last` that ended after `since`, latest first.
  template <class Visit>
  void walk_back(Id<Call> last, Nanos since, Visit visit) const {
    for (Id<Call> id = previous_[last.value]; id && end_of(trace_[id]) > since;
         id = previous_[id.value]) {
      visit(trace_[id]);
    }
  }

  bool feeds_gpu(const Call& call) const { return feeds_gpu_[call.name.value]; }

 private:
  static bool is_feeding(std::string_view name) {
    return std::ranges::any_of(std::array{"Launch", "Synchronize", "Memcpy", "Memset", "Event"},
                               [&](const char* part) { return name.find(part) != name.npos; });
  }

  const Trace& trace_;
  std::vector<Id<Call>> previous_;
  std::vector<bool> feeds_gpu_;
};

// From the end of one kernel on a device to the end of the next.
struct Cycle {
  std::optional<Nanos> start;
  Nanos busy = 0;
  Nanos launching = 0;
  int copies = 0;
};

struct StarvedDevice {
  Nanos busy_until = 0;
  Cycle cycle;
  Nanos idle = 0;
  std::vector<Nanos> kernel_times;
  std::map<std::pair<std::uint32_t, std::uint32_t>, std::int64_t>
      launches;  // By site and function.
  std::vector<Interval> proof;
};

// The part of a gap that went into launching, as opposed to the program's own host code.
Nanos launching_time(const Trace& trace, const CallHistory& history, const Work& work,
                     Interval gap) {
  const Call& call = trace[work.call];
  // Under a framework or an interpreter, dispatch is part of the price of every launch.
  if (is_indirect(trace, call.site)) return gap.length();
  const Interval before_call{gap.start, std::clamp(call.start, gap.start, gap.end)};
  Nanos launching = gap.length() - before_call.length();
  history.walk_back(work.call, gap.start, [&](const Call& earlier) {
    if (history.feeds_gpu(earlier)) launching += overlap(interval_of(earlier), before_call);
  });
  return launching;
}

StarvedDevice most_starved_device(const Scope& scope, Nanos launch_cost) {
  const Trace& trace = scope.trace();
  const CallHistory history(trace);
  std::vector<StarvedDevice> devices(trace.all<Device>().size() + 1);
  for (const Work& work : scope.work()) {
    StarvedDevice& device = devices[device_of(trace, work).value];
    const Interval* window = scope.span().find(work.start);
    const Interval gap{std::max(device.busy_until, window != nullptr ? window->start : work.start),
                       work.start};
    device.busy_until = std::max(device.busy_until, end_of(work));
    const bool short_gap = gap.length() > 0 && gap.length() <= longest_gap * launch_cost;
    device.cycle.start = device.cycle.start.value_or(short_gap ? gap.start : work.start);
    device.cycle.busy += work.duration;
    if (short_gap && work.call && !work.in_graph)
      device.cycle.launching += launching_time(trace, history, work, gap);
    if (work.kind != WorkKind::kernel) {
      ++device.cycle.copies;
      continue;
    }

    const Cycle cycle = std::exchange(device.cycle, {});
    if (!is_launched_kernel(work) || cycle.launching <= cycle.busy ||
        cycle.copies > most_copies_a_launch)
      continue;
    device.idle += cycle.launching;
    if (device.proof.empty() || *cycle.start > device.proof.back().end)
      device.proof.push_back({*cycle.start, 0});
    device.proof.back().end = end_of(work);
    device.kernel_times.push_back(work.duration);
    ++device.launches[{site_of(trace, work).value, shape_of(trace, work).function.value}];
  }
  return std::move(*std::ranges::max_element(devices, {}, &StarvedDevice::idle));
}

// One entry for each line, whatever the callers; its commonest site and kernel stand for it.
std::vector<BlamedPlace> busiest_lines(const Trace& trace, const StarvedDevice& device,
                                       AdviceText& text) {
  struct Line {
    std::int64_t launches = 0;
    Place place;
    std::set<std::uint32_t> kernels;
  };
  std::map<std::string, Line> lines;
  for (const auto& [key, count] : heaviest(device.launches, device.launches.size())) {
    const Place place = place_of(trace, {key.first});
    const std::string where = describe(place.location);
    Line& line =
        lines.try_emplace(where.empty() ? place.via : where, Line{0, place, {}}).first->second;
    if (line.place.via != place.via) line.place.via.clear();
    line.launches += count;
    line.kernels.insert(key.second);
  }
  std::vector<BlamedPlace> places;
  for (const auto& [where, line] : heaviest(lines, 4, &Line::launches)) {
    text.set("count", count_of(line.launches, "launch", "launches"))
        .set("kernel",
             line.kernels.size() == 1
                 ? std::string(trace.text(trace[Id<Function>{*line.kernels.begin()}].name))
                 : fmt::format("{} kernels", line.kernels.size()));
    places.push_back({text("place"), line.place});
  }
  return places;
}

// Calls that come about once a launch, such as a sync after each, and are not instant.
std::vector<std::string> companion_calls(const Scope& scope, const IntervalSet& stretches,
                                         std::int64_t launches) {
  const Trace& trace = scope.trace();
  std::vector<std::int64_t> counts(trace.all<String>().size() + 1);
  std::vector<Nanos> times(counts.size());
  const Nanos noticeable = stretches.length() / 100;
  for (const Call& call : trace.all<Call>()) {
    if (stretches.find(call.start) == nullptr) continue;
    ++counts[call.name.value];
    times[call.name.value] += call.duration;
  }
  std::vector<std::string> companions;
  for (std::uint32_t name = 1; name < counts.size(); ++name) {
    if (counts[name] * 8 >= launches && times[name] >= noticeable &&
        trace.text({name}).find("Launch") == std::string_view::npos) {
      companions.push_back(fmt::format("{} {}", format_count(counts[name]), trace.text({name})));
    }
  }
  return companions;
}

}  // namespace

Verdict find_launch_overhead(const Scope& scope, AdviceText& text) {
  const Trace& trace = scope.trace();
  std::vector<Nanos> call_times;
  for (const Work& work : scope.work()) {
    if (is_launched_kernel(work)) call_times.push_back(trace[work.call].duration);
  }
  text.set("launched", count_of(std::ssize(call_times), "kernel was", "kernels were"));
  if (std::ssize(call_times) < least_launches) return text("ruled_out.few");

  // A full queue makes launch calls wait for the GPU, so the lower quartile is the cost of one.
  const Nanos launch_cost = quantile(call_times, 0.25);

  StarvedDevice device = most_starved_device(scope, launch_cost);
  const std::int64_t launches = std::ssize(device.kernel_times);
  text.set("share", describe_share(scope, device.idle));
  if (launches < least_launches || !matters(scope, device.idle, least_idle_share))
    return text("ruled_out.fed");

  const Nanos kernel_time = quantile(device.kernel_times, 0.5);
  text.set("launches", format_count(launches))
      .set("kernel_time", format_time(kernel_time))
      .set("launch_cost", format_time(launch_cost))
      .set("gap", format_time(device.idle / launches))
      .set("idle", format_time(device.idle));
  Finding finding = text.finding();
  finding.time_at_stake = device.idle;
  finding.proof = IntervalSet(std::move(device.proof));
  finding.figures = {{"launches", launches},
                     {"kernel_ns", kernel_time},
                     {"launch_call_ns", launch_cost},
                     {"idle_ns", device.idle}};
  finding.evidence = {text("evidence.idle"), text("evidence.sizes")};
  if (const auto companions = companion_calls(scope, finding.proof, launches);
      !companions.empty()) {
    finding.evidence.push_back(
        text.set("calls", fmt::format("{}", fmt::join(companions, ", ")))("evidence.companions"));
  }
  finding.places = busiest_lines(trace, device, text);
  return std::vector{std::move(finding)};
}

}  // namespace warpwise
