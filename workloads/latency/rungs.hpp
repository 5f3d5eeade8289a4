#pragma once

#include "workloads/common/trial.hpp"

namespace workloads::latency {

/// Device arrays; `in` and `out` hold `trial.count` values.
struct Problem {
  const float* coefficients;
  const float* in;
  float* out;
};

using Rung = void(const Problem& problem, Trial& trial);

Rung run_serial, run_fewer_loads, run_more_warps, run_independent, run_restrict, run_combined;

}  // namespace workloads::latency
