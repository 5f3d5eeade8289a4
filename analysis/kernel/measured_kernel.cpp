#include "analysis/kernel/measured_kernel.hpp"

#include <set>

namespace warpwise {
namespace {

constexpr auto busy_percentages = std::to_array<std::pair<GpuUnit, Metric>>({
    {GpuUnit::l2, Metric::l2},
    {GpuUnit::l1, Metric::l1},
    {GpuUnit::atomics, Metric::atomics},
    {GpuUnit::issue, Metric::issue},
    {GpuUnit::fp32, Metric::fp32},
    {GpuUnit::fp64, Metric::fp64},
    {GpuUnit::integer, Metric::integer},
    {GpuUnit::special, Metric::special},
    {GpuUnit::tensor, Metric::tensor},
});

// Counting starts before a kernel and ends after it, which can double the time of a short one.
constexpr double most_counting_time = 3000;

Id<Device> device_of(const Trace& trace, const Kernel& launch) {
  return trace[trace[launch.stream].context].device;
}

bool maps_memory(const Trace& trace) {
  return std::ranges::any_of(trace.all<String>(), [](const String& name) {
    return name.text == "cuMemMap" || name.text.ends_with("IpcOpenMemHandle");
  });
}

}  // namespace

std::optional<double> allocated_bytes(const Trace& trace, Id<Device> device, Nanos time) {
  double bytes = 0;
  for (const Allocation& allocation : trace.all<Allocation>()) {
    const bool is_on_host =
        allocation.memory == MemoryKind::pageable || allocation.memory == MemoryKind::pinned;
    if (allocation.time <= time && !is_on_host && allocation.context &&
        trace[allocation.context].device == device)
      bytes += static_cast<double>(allocation.bytes) * (allocation.release ? -1 : 1);
  }
  return bytes > 0 && !maps_memory(trace) ? std::optional(bytes) : std::nullopt;
}

MeasuredKernel::MeasuredKernel(const Trace& of, const Profile& chosen)
    : trace(of),
      profile(chosen),
      launch(of[chosen.kernel]),
      shape(of[launch.shape]),
      function(of[shape.function]),
      device(of[device_of(of, launch)]),
      ceilings(ceilings_of(of, device_of(of, launch))),
      allocated_bytes(warpwise::allocated_bytes(of, device_of(of, launch), launch.start)),
      operations(operations_of(of, of.all<Profile>().id_of(chosen))) {
  for (const Operation& operation : operations) {
    total += operation;
    stalls += operation.stalls;
  }
  for (const Counter& counter : trace.all<Counter>()) {
    const auto known = std::ranges::find(metric_names, trace.text(counter.name), &MetricName::name);
    if (&trace[counter.profile] == &profile && known != metric_names.end())
      metrics_[known->metric] = counter.value;
  }
  if (ceilings.bandwidth <= 0 || thread_slots(device) <= 0 || device.warp_size <= 0 ||
      block_threads(shape) <= 0 || grid_blocks(shape) <= 0)
    return;
  const double counted = metric(Metric::duration);
  time = std::clamp(static_cast<double>(launch.duration), counted - most_counting_time, counted);
  demand[GpuUnit::memory] = bytes_moved() / ceilings.bandwidth;
  for (const auto& [unit, percentage] : busy_percentages)
    demand[unit] = counted * metric(percentage) / 100;
}

double MeasuredKernel::resident_warps() const {
  return metric(Metric::warp_cycles) / std::max(1.0, metric(Metric::busy_cycles) * device.sm_count);
}

// What did not pass through device memory must have fitted in the cache.
double MeasuredKernel::footprint(Metric traffic) const {
  const double passed = metric(traffic) + device.l2_bytes;
  return std::min(passed, allocated_bytes.value_or(passed));
}

}  // namespace warpwise
