#pragma once

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "collector/record/gpu_objects.hpp"

namespace warpwise {

// One process's failures, joined at its end with their calls and with their kernels' machine code.
class FailureTable {
 public:
  void add(const spool::KernelCode& code) { needs_[code.symbol] = code.needs; }
  void add(const spool::Failure& failure, std::string symbol) {
    failures_.emplace_back(failure, std::move(symbol));
  }

  void finish(RunBuilder& run, GpuObjects& objects, const CallLinker& calls);

 private:
  std::map<spool::TextId, KernelNeeds> needs_;
  std::vector<std::pair<spool::Failure, std::string>> failures_;
};

}  // namespace warpwise
