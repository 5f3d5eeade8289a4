// A stream already runs its kernels in order, so the host need not wait between them. What remains
// is the cost of the launches themselves.

#include "workloads/small_kernels/rungs.hpp"
#include "workloads/small_kernels/stages.hpp"

namespace workloads::small_kernels {

void run_async(Problem& problem, Trial& trial) {
  trial.measure([&](int steps) {
    for (int step = 0; step < steps; ++step) {
      for (int index = 0; index < problem.plates.count; ++index) {
        const Plates plate = problem.plates.plate(index);
        launch_average(plate);
        launch_add_source(plate);
        launch_copy_back(plate);
      }
    }
  });
}

}  // namespace workloads::small_kernels
