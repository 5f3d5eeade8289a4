#pragma once

#include "analysis/replay/costs.hpp"
#include "analysis/replay/program.hpp"

namespace warpwise {

// Takes the tracer's own cost out of every call and task. `work` is by task.
void remove_tracer(Program& program, std::span<const Work> work, const Costs& costs);

}  // namespace warpwise
