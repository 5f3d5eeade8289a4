// Each thread sends many jobs in one copy and one launch. That fills the GPU however few the
// threads are, provided that the jobs are known in advance.

#include <algorithm>

#include "workloads/dispatcher/stream_worker.hpp"

namespace workloads::dispatcher {

void run_batched(Jobs& jobs, int threads, Trial& trial) {
  constexpr int batch_values = 1 << 17;  // GPU threads enough to keep a large GPU busy.
  const int batch = std::min(divide_up(batch_values, jobs.size()), divide_up(trial.count, threads));
  measure_workers<StreamWorker>(jobs, threads, trial, batch);
}

}  // namespace workloads::dispatcher
