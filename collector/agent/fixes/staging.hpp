#pragma once

#include <deque>
#include <map>
#include <mutex>

#include "collector/agent/interpose/layer.hpp"

namespace warpwise::agent {

// Pinned buffers through which pageable data can travel.
class Staging {
 public:
  static constexpr std::size_t largest_chunk = 1 << 20;

  struct Chunk {
    char* memory = nullptr;
    std::size_t capacity = 0;
    CUcontext context = nullptr;
    CUevent copied = nullptr;  // Whoever leaves a copy under way records it behind that.
  };

  // Of the current context, and not in use by the GPU. Without memory if none can be pinned.
  Chunk take(std::size_t bytes);
  void give_back(const Chunk& chunk);

  void clear();

 private:
  std::mutex mutex_;
  std::map<std::pair<CUcontext, std::size_t>, std::deque<Chunk>> spares_;
};

}  // namespace warpwise::agent
