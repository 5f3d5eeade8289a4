// A kernel keeps arrays for each thread. They live in device memory, which the driver reserves for
// every thread that the GPU could hold, whatever the size of the launch.
#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "analysis/model/occupancy.hpp"
#include "analysis/model/units.hpp"
#include "analysis/rules/kernel_bound.hpp"
#include "analysis/rules/ranking.hpp"
#include "analysis/rules/suspects.hpp"

namespace warpwise {
namespace {

// Of the time that is not the host's own, or of the GPU's memory.
constexpr double least_share = 0.1;

constexpr std::size_t most_findings = 3;

struct Usage {
  Nanos time = 0;
  std::vector<Interval> runs;
  const Work* longest = nullptr;
  std::int64_t reserved_bytes = 0;
};

std::int64_t allocated_bytes(const Trace& trace, Id<Device> device, Nanos time) {
  std::int64_t bytes = 0;
  for (const Allocation& allocation : trace.all<Allocation>()) {
    if (allocation.time <= time && allocation.memory == MemoryKind::device && allocation.context &&
        trace[allocation.context].device == device) {
      bytes += allocation.release ? -allocation.bytes : allocation.bytes;
    }
  }
  return std::max<std::int64_t>(bytes, 0);
}

Finding report(const Replay& replay, const Function& function, const Usage& usage,
               AdviceText& text) {
  const Trace& trace = replay.trace();
  const Id<Device> device_id = device_of(trace, *usage.longest);
  const Device& device = trace[device_id];
  const std::int64_t bytes = *function.local_bytes;
  text.set("kernel", std::string(trace.text(function.name)))
      .set("bytes", format_count(bytes))
      .set("launches", count_of(std::ssize(usage.runs), "launch", "launches"))
      .set("part", describe_part(replay, usage.time));

  Finding finding = text.finding();
  finding.subject = trace.text(function.symbol);
  finding.time_at_stake = usage.time;
  finding.proof = IntervalSet(usage.runs);
  finding.places = {{text("place"), place_of(trace, site_of(trace, *usage.longest))}};
  finding.evidence = {text("evidence.time")};
  finding.figures = {{"bytes_per_thread", bytes}};
  if (thread_slots(device) <= 0) return finding;

  const std::int64_t allocated = allocated_bytes(trace, device_id, usage.longest->start);
  const std::int64_t by_memory =
      std::max<std::int64_t>(device.memory_bytes - allocated, 0) / thread_slots(device);
  const std::int64_t limit = std::min(by_memory, most_local_bytes);
  text.set("reserved", format_bytes(usage.reserved_bytes))
      .set("memory", format_bytes(device.memory_bytes))
      .set("slots", format_count(thread_slots(device)))
      .set("allocated", format_bytes(allocated))
      .set("limit", format_count(limit))
      .set("headroom", fmt::format("{:.1f}", ratio(limit, bytes)));
  finding.evidence.push_back(text("evidence.reserved"));
  finding.evidence.push_back(
      text(limit == by_memory ? "evidence.memory_limit" : "evidence.thread_limit"));
  finding.figures.insert(
      {{"reserved_bytes", usage.reserved_bytes}, {"failing_bytes_per_thread", limit}});
  return finding;
}

}  // namespace

Verdict find_private_arrays(const Replay& replay, AdviceText& text) {
  const Scope& scope = replay.scope();
  const Trace& trace = scope.trace();
  std::map<std::uint32_t, Usage> usages;
  bool sizes_known = false;
  for (const Work& work : scope.work()) {
    if (work.kind != WorkKind::kernel) continue;
    const Shape& shape = shape_of(trace, work);
    const Function& function = trace[shape.function];
    sizes_known = sizes_known || function.local_bytes;
    if (!has_private_arrays(trace, shape, trace[device_of(trace, work)])) continue;
    Usage& usage = usages[shape.function.value];
    usage.runs.push_back(interval_of(work));
    if (usage.longest == nullptr || work.duration > usage.longest->duration) usage.longest = &work;
    usage.reserved_bytes =
        std::max({usage.reserved_bytes, shape.local_reserved_bytes,
                  *function.local_bytes * thread_slots(trace[device_of(trace, work)])});
  }
  if (!sizes_known) return text("ruled_out.unknown");
  for (auto& [function, usage] : usages) usage.time = IntervalSet(usage.runs).length();

  const Nanos gpu_part = replay.time().span - replay.breakdown()[Activity::host_code] -
                         replay.breakdown()[Activity::start_up];
  std::vector<Finding> findings;
  for (const auto& [function, usage] : heaviest(usages, usages.size(), &Usage::time)) {
    const std::int64_t memory = trace[device_of(trace, *usage.longest)].memory_bytes;
    if (((ratio(usage.time, gpu_part) >= least_share && usage.time * 100 >= replay.time().span) ||
         ratio(usage.reserved_bytes, memory) >= least_share) &&
        findings.size() < most_findings) {
      findings.push_back(report(replay, trace[Id<Function>{function}], usage, text));
    }
  }
  if (findings.empty()) return text(usages.empty() ? "ruled_out.none" : "ruled_out.minor");
  return findings;
}

}  // namespace warpwise
