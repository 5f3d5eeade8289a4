#pragma once

#include "analysis/model/scope.hpp"
#include "analysis/replay/activity.hpp"
#include "analysis/timeline/tracks.hpp"

namespace warpwise {

// What held up what, in a scope as it was traced, or in the sample of a very long one.
class Causes {
 public:
  explicit Causes(const Scope& whole);

  // The GPU work whose end a call or other work was waiting for, if any.
  Event blocker_of(Event event) const;

  // One lane, of the call or the work that each stretch of the path belongs to.
  const Track& critical_path() const { return path_; }
  Activity activity_at(std::size_t place) const { return activities_[place]; }
  bool is_critical(Event event) const;

 private:
  std::vector<std::pair<Event, Event>> blockers_;
  Track path_{Track::overlay, "Critical path"};
  std::vector<Activity> activities_;
  std::array<std::vector<bool>, static_cast<std::size_t>(EventKind::range) + 1> is_critical_;
};

}  // namespace warpwise
