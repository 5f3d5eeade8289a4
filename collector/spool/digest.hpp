#pragma once

#include <cstdint>

namespace warpwise::spool {

// Of everything that was copied from a GPU to the host. Every field is a sum, so neither the order
// of the copies nor their thread or process matters.
struct Digest {
  std::uint64_t bytes = 0;
  std::uint64_t copies = 0;   // Of each copy's data.
  std::uint64_t sizes = 0;    // Of each copy's size.
  std::uint64_t threads = 0;  // Of each thread's copies joined end to end, however they were cut.
  std::uint64_t values = 0;   // Of each 4-byte word, wherever it stood.
  std::uint64_t host_pointers =
      0;  // Counts the times that a kernel could have written host memory.

  Digest& operator+=(const Digest& other) {
    bytes += other.bytes;
    copies += other.copies;
    sizes += other.sizes;
    threads += other.threads;
    values += other.values;
    host_pointers += other.host_pointers;
    return *this;
  }
};

}  // namespace warpwise::spool
