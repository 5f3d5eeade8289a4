#pragma once

#include "workloads/common/trial.hpp"
#include "workloads/flux/mesh.hpp"

namespace workloads::flux {

struct Problem {
  Mesh mesh;     ///< In device memory.
  int heap_mib;  ///< For the heap rung; 0 asks for as much as it needs.
};

using Rung = void(Problem& problem, Trial& trial);

Rung run_private, run_heap, run_workspace, run_shared, run_fused;

}  // namespace workloads::flux
