// The posted form. Each kernel runs for about a microsecond, and the host waits for it before it
// launches the next, so the GPU idles through every round trip.

#include "workloads/common/errors.hpp"
#include "workloads/small_kernels/rungs.hpp"
#include "workloads/small_kernels/stages.hpp"

namespace workloads::small_kernels {

void run_sync(Problem& problem, Trial& trial) {
  trial.measure([&](int steps) {
    for (int step = 0; step < steps; ++step) {
      for (int index = 0; index < problem.plates.count; ++index) {
        const Plates plate = problem.plates.plate(index);
        launch_average(plate);
        CUDA_CHECK(cudaDeviceSynchronize());
        launch_add_source(plate);
        CUDA_CHECK(cudaDeviceSynchronize());
        launch_copy_back(plate);
        CUDA_CHECK(cudaDeviceSynchronize());
      }
    }
  });
}

}  // namespace workloads::small_kernels
