// With the coefficients in registers a value takes one load instead of ten. The nine that are gone
// hit the L1 cache while the thread waited for the tenth, so little is gained.

#include "workloads/latency/launch.cuh"

namespace workloads::latency {
namespace {

__global__ void evaluate_fewer_loads(const float* coefficients, const float* in, float* out,
                                     int count) {
  const Coefficients local(coefficients);
  for_own_values(count, [&](int i) { out[i] = evaluate(local.values, in[i]); });
}

}  // namespace

void run_fewer_loads(const Problem& problem, Trial& trial) {
  measure(evaluate_fewer_loads, "evaluate_fewer_loads", Grid::block_a_multiprocessor, problem,
          trial);
}

}  // namespace workloads::latency
