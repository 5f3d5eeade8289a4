// Asks the NVIDIA driver, loaded at run time, so that nothing here needs CUDA to build or start.
#pragma once

#include <string>
#include <vector>

namespace warpwise {

struct DriverStatus {
  std::string fault;  // A sentence with cause and remedy; empty if a GPU can be used.
  int version = 0;
  std::vector<std::string> devices;
};

DriverStatus probe_driver();

// Runs one empty kernel, for `doctor` to record. Throws with the failing call.
void launch_test_kernel();

}  // namespace warpwise
