// A kernel keeps arrays for each thread. They live in device memory, which the driver reserves for
// every thread that the GPU could hold, whatever the size of the launch.
#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "analysis/model/occupancy.hpp"
#include "analysis/model/units.hpp"
#include "analysis/rules/ranking.hpp"
#include "analysis/rules/rule.hpp"

namespace warpwise {
namespace {

// A limit of CUDA itself, on every GPU that it supports.
constexpr std::int64_t most_register_bytes = 255 * 4;

// Smaller frames come from calls, such as the slow path of sin(), and from a few spills.
constexpr std::int64_t least_array_bytes = 256;

constexpr std::size_t most_findings = 3;

struct Usage {
  Nanos time = 0;
  std::vector<Interval> runs;
  const Work* longest = nullptr;
  std::int64_t reserved_bytes = 0;
};

// A frame costs little while the frames of an SM's threads fit in its L1 cache, which is at least
// as large as its shared memory.
bool is_large(const Trace& trace, const Work& work) {
  const Shape& shape = shape_of(trace, work);
  const Device& device = trace[device_of(trace, work)];
  const std::int32_t bytes = trace[shape.function].local_bytes.value_or(0);
  return bytes > most_register_bytes ||
         (bytes >= least_array_bytes &&
          residency(trace, shape, device).threads_per_sm * bytes > device.shared_bytes_per_sm);
}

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

Finding report(const Scope& scope, const Function& function, const Usage& usage, AdviceText& text) {
  const Trace& trace = scope.trace();
  const Id<Device> device_id = device_of(trace, *usage.longest);
  const Device& device = trace[device_id];
  const std::int64_t bytes = *function.local_bytes;
  text.set("kernel", std::string(trace.text(function.name)))
      .set("bytes", format_count(bytes))
      .set("launches", count_of(std::ssize(usage.runs), "launch", "launches"))
      .set("time", format_time(usage.time))
      .set("share", describe_share(scope, usage.time));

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

Verdict find_private_arrays(const Scope& scope, AdviceText& text) {
  const Trace& trace = scope.trace();
  std::map<std::uint32_t, Usage> usages;
  bool sizes_known = false;
  for (const Work& work : scope.work()) {
    if (work.kind != WorkKind::kernel) continue;
    const Shape& shape = shape_of(trace, work);
    const Function& function = trace[shape.function];
    sizes_known = sizes_known || function.local_bytes;
    if (!is_large(trace, work)) continue;
    Usage& usage = usages[shape.function.value];
    usage.runs.push_back(interval_of(work));
    if (usage.longest == nullptr || work.duration > usage.longest->duration) usage.longest = &work;
    usage.reserved_bytes =
        std::max({usage.reserved_bytes, shape.local_reserved_bytes,
                  *function.local_bytes * thread_slots(trace[device_of(trace, work)])});
  }
  if (!sizes_known) return text("ruled_out.unknown");
  for (auto& [function, usage] : usages) usage.time = IntervalSet(usage.runs).length();

  std::vector<Finding> findings;
  for (const auto& [function, usage] : heaviest(usages, usages.size(), &Usage::time)) {
    const std::int64_t memory = trace[device_of(trace, *usage.longest)].memory_bytes;
    if ((matters(scope, usage.time) || ratio(usage.reserved_bytes, memory) >= least_share) &&
        findings.size() < most_findings) {
      findings.push_back(report(scope, trace[Id<Function>{function}], usage, text));
    }
  }
  if (findings.empty()) return text(usages.empty() ? "ruled_out.none" : "ruled_out.minor");
  return findings;
}

}  // namespace warpwise
