// A thread issues several loads before it uses the first, and waits once for them all.

#include "workloads/latency/launch.cuh"

namespace workloads::latency {
namespace {

constexpr int in_flight = 8;

__global__ void evaluate_independent(const float* coefficients, const float* in, float* out,
                                     int count) {
  const int stride = grid_threads();
  for (int first = grid_thread(); first < count; first += in_flight * stride) {
    float values[in_flight];
    UNROLL
    for (int k = 0; k < in_flight; ++k) values[k] = in[min(first + k * stride, count - 1)];
    UNROLL
    for (float& value : values) value = evaluate(coefficients, value);
    UNROLL
    for (int k = 0; k < in_flight; ++k) {
      if (first + k * stride < count) out[first + k * stride] = values[k];
    }
  }
}

}  // namespace

void run_independent(const Problem& problem, Trial& trial) {
  measure(evaluate_independent, "evaluate_independent", Grid::block_a_multiprocessor, problem,
          trial);
}

/// Independent loads and more warps multiply, until the memory bandwidth is the limit.
void run_combined(const Problem& problem, Trial& trial) {
  measure(evaluate_independent, "evaluate_independent", Grid::full, problem, trial);
}

}  // namespace workloads::latency
