// What CUDA's basic operations cost on this machine, with and without the agent.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "collector/record/recorder.hpp"

namespace warpwise {

// Takes a few seconds, and replaces what is cached. Throws with the cause if it cannot be done.
std::vector<Cost> calibrate(const UsedGpu& gpu);

// From the cache, or else measured now. Empty if that fails: predictions then get wider ranges.
CostSource cached_costs(std::function<void(std::string_view)> tell);

}  // namespace warpwise
