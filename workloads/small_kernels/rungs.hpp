#pragma once

#include "workloads/common/trial.hpp"
#include "workloads/small_kernels/plates.hpp"

namespace workloads::small_kernels {

struct Problem {
  Plates plates;  ///< In device memory. A rung leaves its result in `plates.field`.
  int cpu_threads;
};

using Rung = void(Problem& problem, Trial& trial);

Rung run_sync, run_async, run_fused, run_batched, run_graph, run_cooperative, run_resident,
    run_cluster, run_cpu;

}  // namespace workloads::small_kernels
