// The chain of calls and tasks that decides how long a run takes, and what its time went to.
#pragma once

#include <array>

#include "analysis/replay/activity.hpp"
#include "analysis/replay/schedule.hpp"

namespace warpwise {

struct PathSegment {
  Nanos duration = 0;
  Index step = 0;
  Index task = none;  // If the time is a task's, or the GPU's before it.
  Activity activity{};
};

Activity activity_of(Role role);

// From the end of the span back to its start. The durations add up to its length.
std::vector<PathSegment> critical_path(const Schedule& schedule, std::span<const Work> work);

}  // namespace warpwise
