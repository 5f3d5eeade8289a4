// One kernel does the work of three, and swapping two pointers replaces the copy.

#include "workloads/small_kernels/relax.hpp"
#include "workloads/small_kernels/rungs.hpp"

namespace workloads::small_kernels {

void run_fused(Problem& problem, Trial& trial) {
  Plates& plates = problem.plates;
  trial.measure([&](int steps) {
    for (int step = 0; step < steps; ++step) {
      for (int index = 0; index < plates.count; ++index) {
        launch_relax(plates.plate(index), Spread::thread_a_cell);
      }
      plates.swap();
    }
  });
}

}  // namespace workloads::small_kernels
