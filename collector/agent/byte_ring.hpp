#pragma once

#include <algorithm>
#include <atomic>
#include <cstring>
#include <memory>
#include <string_view>

namespace warpwise::agent {

// A queue of bytes from one writer to one reader. It has no lock, which would make the writer wait
// for its stores to reach the cache.
class ByteRing {
 public:
  static constexpr std::size_t capacity = 2 << 20;

  std::size_t room() const {
    return capacity - (written_ - released_.load(std::memory_order_acquire));
  }

  // The caller has made sure of the room. The reader sees nothing until publish().
  void append(std::string_view bytes) {
    const std::size_t at = written_ % capacity;
    if (at + bytes.size() <= capacity) [[likely]] {
      std::memcpy(&bytes_[at], bytes.data(), bytes.size());
    } else {
      std::memcpy(&bytes_[at], bytes.data(), capacity - at);
      std::memcpy(&bytes_[0], bytes.data() + (capacity - at), bytes.size() - (capacity - at));
    }
    written_ += bytes.size();
  }

  void publish() { published_.store(written_, std::memory_order_release); }

  // Calls read(first, second) with what has been published, if anything, and then frees its room.
  template <class Read>
  void drain(Read read) {
    const std::size_t end = published_.load(std::memory_order_acquire);
    const std::size_t begin = released_.load(std::memory_order_relaxed);
    if (begin == end) return;
    const std::size_t first = std::min(end - begin, capacity - begin % capacity);
    read(std::string_view(&bytes_[begin % capacity], first),
         std::string_view(&bytes_[0], end - begin - first));
    released_.store(end, std::memory_order_release);
  }

 private:
  std::unique_ptr<char[]> bytes_ = std::make_unique_for_overwrite<char[]>(capacity);
  std::size_t written_ = 0;
  std::atomic<std::size_t> published_ = 0;
  std::atomic<std::size_t> released_ = 0;
};

}  // namespace warpwise::agent
