// Each thread uses its own default stream, as under nvcc's --default-stream per-thread. Kernels may
// now overlap, but copies from pageable memory still take turns in the driver.

#include "workloads/dispatcher/workers.hpp"

namespace workloads::dispatcher {
namespace {

struct PerThreadWorker : PageableBuffers {
  using PageableBuffers::PageableBuffers;

  void run(Jobs& jobs, Batch job) {
    jobs.generate(job, host);
    round_trip(host, device.data(), jobs.steps(), cudaStreamPerThread);
    jobs.consume(job, host);
  }
};

}  // namespace

void run_per_thread(Jobs& jobs, int threads, Trial& trial) {
  measure_workers<PerThreadWorker>(jobs, threads, trial);
}

}  // namespace workloads::dispatcher
