// Stands in for NVML, with a GPU that is as busy and as hot as the test says.
#include <string_view>

#include "tests/doubles/fake.hpp"

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

int nvmlInit_v2() {
  return 0;
}
int nvmlDeviceGetHandleByUUID(const char* uuid, void**) {
  return std::string_view(uuid) == "GPU-01000000-0000-0000-0000-000000000000" ? 0 : 6;
}
int nvmlDeviceGetComputeRunningProcesses_v3(void*, unsigned* count, void*) {
  const int processes = fake::setting("FAKE_OTHER_PROCESSES", 0);
  return fake::answer(count, processes, processes > 0 ? 7 : 0);
}
int nvmlDeviceGetCurrentClocksThrottleReasons(void*, unsigned long long* reasons) {
  return fake::answer(reasons, fake::setting("FAKE_THROTTLE_REASONS", 1), 0);  // 1 is "idle".
}
}
// NOLINTEND(readability-identifier-naming)
