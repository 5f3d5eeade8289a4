// The slow form. A store to `out` may change `in`, so a thread cannot load its next value until it
// has finished the last. With four warps a multiprocessor, memory is idle most of the time.

#include "workloads/latency/launch.cuh"

namespace workloads::latency {
namespace {

__global__ void evaluate_serial(const float* coefficients, const float* in, float* out, int count) {
  for_own_values(count, [&](int i) { out[i] = evaluate(coefficients, in[i]); });
}

}  // namespace

void run_serial(const Problem& problem, Trial& trial) {
  measure(evaluate_serial, "evaluate_serial", Grid::block_a_multiprocessor, problem, trial);
}

/// The same kernel. Each warp waits as long as before, but many more wait at once.
void run_more_warps(const Problem& problem, Trial& trial) {
  measure(evaluate_serial, "evaluate_serial", Grid::full, problem, trial);
}

}  // namespace workloads::latency
