// Independent plates share one launch, a block each. With a single plate there is nothing to batch:
// its steps depend on each other.

#include "workloads/small_kernels/relax.hpp"
#include "workloads/small_kernels/rungs.hpp"

namespace workloads::small_kernels {

void run_batched(Problem& problem, Trial& trial) {
  trial.measure([&](int steps) {
    for (int step = 0; step < steps; ++step) {
      launch_relax(problem.plates, Spread::block_a_plate);
      problem.plates.swap();
    }
  });
}

}  // namespace workloads::small_kernels
