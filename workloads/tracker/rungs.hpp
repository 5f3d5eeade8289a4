#pragma once

#include "workloads/common/trial.hpp"
#include "workloads/tracker/beam.hpp"

namespace workloads::tracker {

/// `line` is in device memory and holds `trial.count` elements.
using Rung = void(Beam& beam, const Element* line, Trial& trial);

Rung run_global, run_control, run_registers, run_arrays, run_shared, run_rsqrt, run_hoisted;

}  // namespace workloads::tracker
