#pragma once

#include <algorithm>
#include <vector>

#include "workloads/common/buffers.hpp"
#include "workloads/common/thread_team.hpp"
#include "workloads/dispatcher/oscillator.hpp"
#include "workloads/dispatcher/rungs.hpp"

namespace workloads::dispatcher {

/// A thread's memory for one job, with the host's part from the ordinary heap.
struct PageableBuffers {
  std::vector<double> host;
  DeviceArray<double> device;

  explicit PageableBuffers(std::size_t size) : host(size), device(size) {}
};

/// Times `threads` host threads, each with a `Worker` of its own, that take `batch` jobs at a time
/// in turn.
template <typename Worker>
void measure_workers(Jobs& jobs, int threads, Trial& trial, int batch = 1) {
  std::vector<Worker> workers;
  workers.reserve(to_size(threads));
  for (int thread = 0; thread < threads; ++thread)
    workers.emplace_back(to_size(batch * jobs.size()));
  ThreadTeam team(threads);
  const auto dispatch = [&](Jobs& queue, int count) {
    team.run([&](int thread) {
      for (int first = thread * batch; first < count; first += threads * batch) {
        workers[to_size(thread)].run(queue, Batch{first, std::min(batch, count - first)});
      }
    });
  };
  // Every thread's first CUDA calls are slow. Jobs of one step get them over with.
  Jobs warm_up(threads * batch, jobs.size(), 1);
  dispatch(warm_up, threads * batch);
  trial.measure([&](int count) { dispatch(jobs, count); });
}

/// Copies `host` to the device, advances it and copies it back, all in `stream`, and waits for
/// that.
inline void round_trip(std::span<double> host, double* device, int steps, cudaStream_t stream) {
  CUDA_CHECK(
      cudaMemcpyAsync(device, host.data(), host.size_bytes(), cudaMemcpyHostToDevice, stream));
  launch_oscillators(device, static_cast<int>(host.size()), steps, stream);
  CUDA_CHECK(
      cudaMemcpyAsync(host.data(), device, host.size_bytes(), cudaMemcpyDeviceToHost, stream));
  CUDA_CHECK(cudaStreamSynchronize(stream));
}

}  // namespace workloads::dispatcher
