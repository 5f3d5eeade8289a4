#pragma once

#include <map>
#include <set>
#include <string>

#include "collector/store/experiment_rows.hpp"

namespace warpwise {

// Asks NVML between runs what else affected them. Asking during a run would disturb it.
// Without NVML it reports nothing.
class GpuWatch {
 public:
  GpuWatch();

  // To be called right after each timed run, with the UUIDs of its GPUs.
  void judge(const std::set<std::string>& gpus, Timing& timing);

  bool is_in_use(const std::string& uuid) const { return read(uuid).has_processes; }

  // Runs that are not timed must not count against the next one.
  void before_run();

 private:
  struct Reading {
    bool has_processes = false;
    bool is_throttled = false;
    Nanos throttled_time = 0;
  };

  Reading read(const std::string& uuid) const;

  void* library_ = nullptr;
  std::map<std::string, Reading> before_;
};

}  // namespace warpwise
