#pragma once

#include <mutex>
#include <set>
#include <utility>

#include "collector/agent/interpose/layer.hpp"

namespace warpwise::agent {

// Reports each kind of failed call once. A program that ignores errors can look very fast.
class CallChecker final : public Unit {
 public:
  CUresult intercept(const DriverCall& call) noexcept override;

 private:
  std::mutex mutex_;
  std::set<std::pair<std::string_view, CUresult>> reported_;
};

}  // namespace warpwise::agent
