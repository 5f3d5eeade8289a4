#include "analysis/model/scope.hpp"

#include <fmt/format.h>

#include <set>

namespace warpwise {
namespace {

std::string missing_range_message(const Trace& trace, const std::string& name) {
  constexpr std::size_t most_listed = 12;
  std::set<std::string_view> names;
  for (const Range& range : trace.all<Range>()) {
    if (range.kind != RangeKind::mark && names.size() < most_listed)
      names.insert(trace.text(range.name));
  }
  if (names.empty())
    return fmt::format("no range is named \"{}\": the trace has no NVTX ranges", name);
  return fmt::format("no range is named \"{}\"; choose one such as \"{}\"", name,
                     fmt::join(names, "\", \""));
}

}  // namespace

Scope::Scope(const Trace& trace)
    : trace_(trace),
      work_(all_work(trace)),
      migrations_(trace.all<Migration>().begin(), trace.all<Migration>().end()) {
  if (work_.empty()) return;
  Interval whole = interval_of(work_.front());
  for (const Work& item : work_) whole.end = std::max(whole.end, end_of(item));
  span_ = IntervalSet({whole});
}

Scope::Scope(const Trace& trace, IntervalSet windows)
    : trace_(trace), windows_(std::move(windows)) {
  std::vector<Interval> lengthened = windows_->parts();
  for (const Work& item : all_work(trace)) {
    if (const Interval* window = windows_->find(issue_time(trace, item))) {
      work_.push_back(item);
      Nanos& end = lengthened[static_cast<std::size_t>(window - windows_->parts().data())].end;
      end = std::max(end, end_of(item));
    }
  }
  span_ = IntervalSet(std::move(lengthened));
  for (const Migration& moved : trace.all<Migration>()) {
    if (span_.find(moved.start) != nullptr) migrations_.push_back(moved);
  }
}

Scope Scope::of_range(const Trace& trace, const std::string& name) {
  std::vector<Interval> windows;
  for (const Range& range : trace.all<Range>()) {
    if (range.kind != RangeKind::mark && trace.text(range.name) == name)
      windows.push_back(interval_of(range));
  }
  if (windows.empty()) throw std::runtime_error(missing_range_message(trace, name));
  return {trace, IntervalSet(std::move(windows))};
}

}  // namespace warpwise
