#pragma once

#include "collector/rerun/plan.hpp"

namespace warpwise {

// The text of a variant file that read_plan turns back into this plan. Its sources are named, so
// they must lie beside the file.
std::string variant_file_text(const Plan& plan);

}  // namespace warpwise
