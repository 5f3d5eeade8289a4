#pragma once

#include "analysis/experiment/subject.hpp"

namespace warpwise {

// The outcome, with a prediction for each variant that follows the remedies of findings. It is made
// from the trace of the nearest ancestor that does not, usually the baseline, and never from its
// own. That trace also gives the source edits of the fixes.
Outcome with_predictions(const Subject& file, const Outcome& outcome);

}  // namespace warpwise
