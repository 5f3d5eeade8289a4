#pragma once

#include <string>

namespace warpwise {

// The CUPTI libraries for the agent to try in `program`, best first and separated by colons.
// WARPWISE_CUPTI, if set, is the whole list.
std::string cupti_candidates(const std::string& program);

}  // namespace warpwise
