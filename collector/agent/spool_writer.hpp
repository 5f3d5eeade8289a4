#pragma once

#include <span>
#include <string_view>

#include "collector/agent/byte_ring.hpp"
#include "collector/agent/guest.hpp"
#include "collector/spool/encode.hpp"

namespace warpwise::agent {

// Names the folder of the spools. Each library defines its own, so that both can be in one process.
extern const char* const spool_variable;

// False when the agent was loaded by something other than Warpwise.
bool spool_wanted();

// Whether the recorder wants records now, and the spool can take them.
bool is_spool_open();

// Gives the text an id, defined in the spool before any record that uses it.
spool::TextId intern(std::string_view text);

inline spool::TextId intern(std::span<const spool::SourceLine> lines) {
  return intern(spool::bytes_of(lines));
}

// Tells the user something about the recording, and writes it out at once.
void notify(std::string_view sentence);

// Writes out what every thread has buffered.
void flush_spool();

// Marks the process as complete. A normal exit does this by itself.
void end_spool();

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
    if (ring_.room() < 2 * spool::longest_tail) [[unlikely]]
      flush_spool();
    spool::encode(ring_, record, tail);
    ring_.publish();
  }

 private:
  friend class Spool;

  std::int32_t tid_;
  ByteRing ring_;
};

inline ThreadLog& thread_log() {
  return per_thread<ThreadLog>();
}

}  // namespace warpwise::agent
