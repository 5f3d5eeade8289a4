#pragma once

#include "workloads/dispatcher/workers.hpp"

namespace workloads::dispatcher {

/// A stream and a pinned buffer of its own let a thread work without waiting for any other.
struct StreamWorker {
  PinnedArray<double> host;
  DeviceArray<double> device;
  Stream stream = make_stream();

  explicit StreamWorker(std::size_t size) : host(size), device(size) {}

  void run(Jobs& jobs, Batch batch) const {
    const std::span<double> positions = host.span().first(to_size(batch.count * jobs.size()));
    jobs.generate(batch, positions);
    round_trip(positions, device.data(), jobs.steps(), stream.get());
    jobs.consume(batch, positions);
  }
};

}  // namespace workloads::dispatcher
