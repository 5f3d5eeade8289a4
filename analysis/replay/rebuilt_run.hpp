#pragma once

#include "analysis/model/scope.hpp"
#include "analysis/replay/costs.hpp"
#include "analysis/replay/program.hpp"

namespace warpwise {

// A scope's span as a program that runs just as it was traced. Threads that never issue GPU work
// are left out.
struct RebuiltRun {
  RebuiltRun(const Scope& scope, const Costs& costs);

  Program program;
  Observed observed;
  std::vector<Work> work;           // By task.
  std::vector<bool> is_concurrent;  // By thread: it issues work side by side with others.
};

}  // namespace warpwise
