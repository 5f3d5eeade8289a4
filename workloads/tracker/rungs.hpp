#pragma once

#include <span>

#include "workloads/common/trial.hpp"
#include "workloads/tracker/beam.hpp"

namespace workloads::tracker {

/// The same `trial.count` elements in both memories.
struct Line {
  std::span<const Element> host;
  const Element* device;
};

using Rung = void(Beam& beam, const Line& line, Trial& trial);

Rung run_global, run_control, run_registers, run_arrays, run_shared, run_rsqrt, run_hoisted;

}  // namespace workloads::tracker
