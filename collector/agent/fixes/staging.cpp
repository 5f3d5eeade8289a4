#include "collector/agent/fixes/staging.hpp"

#include <algorithm>
#include <bit>

namespace warpwise::agent {
namespace {

constexpr std::size_t smallest_chunk = 4 << 10;

// With this many of one size under way, the GPU has enough to do.
constexpr std::size_t most_busy_chunks = 16;

}  // namespace

Staging::Chunk Staging::take(std::size_t bytes) {
  Chunk chunk{nullptr, std::max(smallest_chunk, std::bit_ceil(bytes)), current_context()};
  std::unique_lock lock(mutex_);
  std::deque<Chunk>& spares = spares_[{chunk.context, chunk.capacity}];
  auto spare = std::ranges::find_if(
      spares, [](const Chunk& one) { return driver().query_event(one.copied) == CUDA_SUCCESS; });
  const bool must_wait = spare == spares.end() && spares.size() >= most_busy_chunks;
  if (must_wait) spare = spares.begin();
  if (spare != spares.end()) {
    chunk = *spare;
    spares.erase(spare);
    lock.unlock();
    if (must_wait) driver().sync_event(chunk.copied);
    return chunk;
  }
  lock.unlock();
  void* memory = nullptr;
  if (driver().create_event(&chunk.copied, CU_EVENT_DISABLE_TIMING) != CUDA_SUCCESS) return {};
  if (driver().allocate_pinned(&memory, chunk.capacity, 0) != CUDA_SUCCESS)
    driver().destroy_event(chunk.copied);
  chunk.memory = static_cast<char*>(memory);
  return chunk;
}

void Staging::give_back(const Chunk& chunk) {
  const std::lock_guard lock(mutex_);
  spares_[{chunk.context, chunk.capacity}].push_back(chunk);
}

void Staging::clear() {
  const std::lock_guard lock(mutex_);
  for (const auto& [kind, chunks] : spares_) {
    const CurrentContext entered(kind.first);
    for (const Chunk& chunk : chunks) {
      driver().free_pinned(chunk.memory);
      driver().destroy_event(chunk.copied);
    }
  }
  spares_.clear();
}

}  // namespace warpwise::agent
