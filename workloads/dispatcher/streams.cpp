// A stream and a pinned buffer for each thread. No call waits for another thread's work, so the
// jobs run side by side on a GPU that none of them fills.

#include "workloads/dispatcher/stream_worker.hpp"

namespace workloads::dispatcher {

void run_streams(Jobs& jobs, int threads, Trial& trial) {
  measure_workers<StreamWorker>(jobs, threads, trial);
}

}  // namespace workloads::dispatcher
