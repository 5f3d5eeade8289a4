#include "analysis/timeline/memory_curve.hpp"

#include <algorithm>

namespace warpwise {

MemoryCurve::MemoryCurve(const Trace& trace, Id<Device> device) {
  std::vector<std::pair<Nanos, std::int64_t>> changes;
  for (const Allocation& allocation : trace.all<Allocation>()) {
    const bool is_on_gpu =
        allocation.memory != MemoryKind::pinned && allocation.memory != MemoryKind::pageable;
    const std::int64_t bytes = std::clamp<std::int64_t>(allocation.bytes, 0, std::int64_t{1} << 48);
    if (is_on_gpu && allocation.context && trace[allocation.context].device == device)
      changes.emplace_back(allocation.time, allocation.release ? -bytes : bytes);
  }
  std::ranges::stable_sort(changes, {}, &std::pair<Nanos, std::int64_t>::first);
  most_.resize(changes.size());
  std::int64_t level = 0;
  for (const auto& [time, change] : changes) {
    times_.push_back(time);
    most_.push_back(level = std::clamp<std::int64_t>(level + change, 0, longest_time));
  }
  for (std::size_t node = changes.size(); node-- > 1;)
    most_[node] = std::max(most_[2 * node], most_[2 * node + 1]);
}

std::int64_t MemoryCurve::peak_during(Interval time) const {
  const auto changes_until = [&](Nanos until) {
    return static_cast<std::size_t>(std::ranges::upper_bound(times_, until) - times_.begin());
  };
  std::int64_t most = 0;
  std::size_t first = times_.size() + std::max<std::size_t>(changes_until(time.start), 1) - 1;
  for (std::size_t last = times_.size() + changes_until(time.end); first < last;
       first /= 2, last /= 2) {
    if (first % 2 == 1) most = std::max(most, most_[first++]);
    if (last % 2 == 1) most = std::max(most, most_[--last]);
  }
  return most;
}

}  // namespace warpwise
