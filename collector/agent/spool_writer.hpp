#pragma once

#include <mutex>
#include <string>
#include <string_view>

#include "collector/agent/guest.hpp"
#include "collector/spool/encode.hpp"

namespace warpwise::agent {

// False when the agent was loaded by something other than `warpwise record`.
bool spool_wanted();

// Gives the text an id, defined in the spool before any record that uses it.
spool::TextId intern(std::string_view text);

// Tells the user something about the recording, and writes it out at once.
void notify(std::string_view sentence);

// Writes out what every thread has buffered.
void flush_spool();

class Spool;

// One thread's records on their way to the spool. A background thread collects them; a thread that
// outruns it writes its own, so memory is bounded and nothing is dropped.
class ThreadLog {
 public:
  ThreadLog();
  ~ThreadLog();
  ThreadLog(const ThreadLog&) = delete;
  ThreadLog& operator=(const ThreadLog&) = delete;

  std::int32_t tid() const { return tid_; }

  template <class Record>
  void add(const Record& record, std::string_view tail = {}) {
    std::unique_lock lock(mutex_);
    spool::encode(bytes_, record, tail);
    if (bytes_.size() >= most_bytes) [[unlikely]] {
      lock.unlock();
      flush_spool();
    }
  }

 private:
  friend class Spool;
  static constexpr std::size_t most_bytes = 2 << 20;

  std::int32_t tid_;
  std::mutex mutex_;
  std::string bytes_;
  std::string spare_;  // Swapped with bytes_, so that the thread never waits for the disk.
};

inline ThreadLog& thread_log() {
  return per_thread<ThreadLog>();
}

}  // namespace warpwise::agent
