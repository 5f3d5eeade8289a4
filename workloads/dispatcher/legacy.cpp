// The posted form. No call names a stream, so all the threads share the legacy default stream. The
// GPU runs one small job at a time, and eight threads are no faster than one.

#include "workloads/dispatcher/workers.hpp"

namespace workloads::dispatcher {
namespace {

struct LegacyWorker : PageableBuffers {
  using PageableBuffers::PageableBuffers;

  void run(Jobs& jobs, Batch job) {
    jobs.generate(job, host);
    CUDA_CHECK(cudaMemcpy(device.data(), host.data(), device.bytes(), cudaMemcpyHostToDevice));
    launch_oscillators(device.data(), jobs.size(), jobs.steps());
    CUDA_CHECK(cudaMemcpy(host.data(), device.data(), device.bytes(), cudaMemcpyDeviceToHost));
    jobs.consume(job, host);
  }
};

}  // namespace

void run_legacy(Jobs& jobs, int threads, Trial& trial) {
  measure_workers<LegacyWorker>(jobs, threads, trial);
}

void run_single(Jobs& jobs, int /*threads*/, Trial& trial) {
  run_legacy(jobs, 1, trial);
}

}  // namespace workloads::dispatcher
