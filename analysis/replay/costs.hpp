#pragma once

#include <algorithm>

#include "analysis/model/scope.hpp"

namespace warpwise {

// What the tracer adds to each operation.
struct TracerCosts {
  Nanos call = 0;
  Nanos launch = 0;
  Nanos copy_call = 0;
  Nanos graph_launch = 0;
  Nanos kernel_gap = 0;
  Nanos copy_gap = 0;
  Nanos graph_gap = 0;
  Nanos wake = 0;
  Nanos download_wake = 0;
  double dispatch_share = 0;  // Of a framework's time between calls.
};

// What CUDA's basic operations cost without a tracer, on the machine of the recording.
struct Costs {
  bool is_calibrated = false;

  // On the host.
  Nanos call = 0;
  Nanos launch = 0;
  Nanos copy_call = 0;
  Nanos graph_launch = 0;
  Nanos contended_call = 0;  // From one call to the next while many threads make them.

  Nanos latency = 0;  // From the host to an idle GPU, and again back.

  // On the GPU, between pieces of work that are already queued.
  Nanos kernel_gap = 0;
  Nanos copy_gap = 0;
  Nanos graph_gap = 0;  // Negative where a kernel in a graph is shorter than it is alone.
  Nanos shortest_work = 0;

  // Nanoseconds a byte, of pinned memory but for the last; 0 if unknown.
  double upload_pace = 0;
  double download_pace = 0;
  double both_ways_pace = 0;
  double pageable_pace = 0;

  // The share of its wait for which a pageable download keeps other threads out of the driver.
  double pageable_lock = 1;

  TracerCosts tracer;
};

// From the trace's calibration, or else from what its own calls and work show.
Costs costs_of(const Scope& scope);

// Of a time and a factor, or of bytes and a pace.
inline Nanos scaled(std::int64_t amount, double factor) {
  return static_cast<Nanos>(
      std::min(static_cast<double>(amount) * factor, static_cast<double>(longest_time)));
}

}  // namespace warpwise
