// `__restrict__` promises that the arrays do not overlap. The compiler may then move the loads of
// an unrolled loop ahead of its stores, and so makes them independent itself.

#include "workloads/latency/launch.cuh"

namespace workloads::latency {
namespace {

__global__ void evaluate_restrict(const float* __restrict__ coefficients,
                                  const float* __restrict__ in, float* __restrict__ out,
                                  int count) {
  for_own_values(count, [&](int i) { out[i] = evaluate(coefficients, in[i]); });
}

}  // namespace

void run_restrict(const Problem& problem, Trial& trial) {
  measure(evaluate_restrict, "evaluate_restrict", Grid::block_a_multiprocessor, problem, trial);
}

}  // namespace workloads::latency
