#pragma once

#include <optional>

#include "collector/agent/profile/profiling_api.hpp"

namespace warpwise::agent {

// The memory of a context as it is now, which comes back at the end. The context must be idle.
class SavedMemory {
 public:
  explicit SavedMemory(CUcontext context);
  ~SavedMemory();

  // After a run of the one kernel that this was saved for.
  void undo_run();

 private:
  class Checkpoint {
   public:
    Checkpoint(CUcontext context, std::uint8_t optimizations);  // Throws NotMeasured.
    ~Checkpoint() { profiling().checkpoint.free(&handle_); }
    Checkpoint(const Checkpoint&) = delete;
    Checkpoint& operator=(const Checkpoint&) = delete;

    CUptiResult restore() { return profiling().checkpoint.restore(&handle_); }

   private:
    CUpti_Checkpoint handle_;
  };

  SavedMemory(CUcontext context, bool has_room_for_two);

  Checkpoint whole_;

  // Restoring everything fills the cache with writes, which the next run would be charged with.
  // This restores only what the first run changed, and so cannot be trusted at the end. CUPTI
  // refuses it for some kinds of memory.
  std::optional<Checkpoint> changes_;
};

}  // namespace warpwise::agent
