#pragma once

#include <functional>

#include "collector/agent/profile/saved_memory.hpp"

namespace warpwise::agent {

// A launch that the program is about to make, run ahead of it as often as measuring needs.
class ReplayedLaunch {
 public:
  // The context must be current and idle. `launch` uses the legacy stream. With `restores`, each
  // run starts from the same memory, and so does the program's own.
  ReplayedLaunch(CUcontext context, std::function<CUresult()> launch, bool restores);

  // Waits for its end.
  void run();

  // Apart from running, since it is GPU work that no instrument should see.
  void rewind();

  CUcontext context() const { return context_; }
  std::uint32_t device() const { return device_; }
  const char* chip() const { return chip_; }

 private:
  CUcontext context_;
  std::function<CUresult()> launch_;
  std::uint32_t device_ = 0;
  const char* chip_ = nullptr;
  std::optional<SavedMemory> memory_;
  bool has_run_ = false;
};

}  // namespace warpwise::agent
