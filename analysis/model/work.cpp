#include "analysis/model/work.hpp"

#include <algorithm>

namespace warpwise {

std::vector<Work> all_work(const Trace& trace) {
  std::vector<Work> work;
  work.reserve(trace.all<Kernel>().size() + trace.all<Copy>().size() + trace.all<Memset>().size());
  const auto add = [&](const auto& rows, WorkKind kind) {
    for (const auto& row : rows) {
      work.push_back({row.start, row.duration, row.call, row.stream, rows.id_of(row).value, kind,
                      row.graph != 0});
    }
  };
  add(trace.all<Kernel>(), WorkKind::kernel);
  add(trace.all<Copy>(), WorkKind::copy);
  add(trace.all<Memset>(), WorkKind::memset);
  add(trace.all<GraphRun>(), WorkKind::graph);
  if (!std::ranges::is_sorted(work, {}, &Work::start))
    std::ranges::stable_sort(work, {}, &Work::start);
  return work;
}

Nanos busy_time(const Trace& trace, std::span<const Work> work,
                std::span<const Migration> migrations) {
  std::vector<std::vector<Interval>> by_device(trace.all<Device>().size() + 1);
  for (const Work& item : work)
    by_device[device_of(trace, item).value].push_back(interval_of(item));
  for (const Migration& moved : migrations)
    by_device[moved.device.value].push_back(interval_of(moved));
  Nanos busy = 0;
  for (std::vector<Interval>& intervals : by_device)
    busy += IntervalSet(std::move(intervals)).length();
  return busy;
}

}  // namespace warpwise
