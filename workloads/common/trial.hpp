#pragma once

#include <functional>

namespace workloads {

/// Runs a workload's body, starting in the NVTX range `setup`, and returns the exit status: 0, 1
/// after an error, or 77 if this GPU cannot run the rung.
int run_workload(void (*body)(int argc, char** argv), int argc, char** argv);

/// The one timed run of a rung.
struct Trial {
  int count = 0;          ///< Units of work to time: steps, elements or jobs.
  int warm_up_count = 0;  ///< Enough of them to load every kernel and make every lazy allocation.
  std::function<void()> reset = [] {};  ///< Restores the input after the warm-up.
  double seconds = 0;

  /// Warms up, runs `work(count)` in the range `solve` until the GPU is idle, and opens `check`.
  void measure(const std::function<void(int count)>& work);
};

}  // namespace workloads
