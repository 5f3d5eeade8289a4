#pragma once

#include "analysis/replay/rebuilt_run.hpp"

namespace warpwise {

// Calls that repeat in the same order. Threads that run the same calls share one loop.
struct Loop {
  Index first_step = 0;
  Index steady_step = 0;  // Where its slow first iterations are over.
  Index last_step = 0;
  std::int64_t iterations = 0;
  Nanos typical_time = 0;  // Of an iteration, as traced.
  Nanos kernel_time = 0;
  Id<Site> site =
      {};  // The first line of its body, in the innermost function that holds all of it.

  bool holds(Index step) const { return step >= first_step && step <= last_step; }
};

// The innermost loops that explain the most time, in order and apart from each other.
std::vector<Loop> find_loops(const Trace& trace, const RebuiltRun& run);

}  // namespace warpwise
