#include "collector/rerun/repeatable_input.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>

#include <array>

#include "collector/launch/descriptor.hpp"
#include "collector/launch/signals_blocked.hpp"

namespace warpwise {
namespace fs = std::filesystem;
namespace {

// False if asked to stop first.
bool wait_for(int descriptor, short event, const std::stop_token& stop) {
  pollfd wanted{descriptor, event, 0};
  while (!stop.stop_requested()) {
    if (poll(&wanted, 1, 5) > 0) return true;
  }
  return false;
}

}  // namespace

RepeatableInput::RepeatableInput() : has_ended_(isatty(STDIN_FILENO) != 0) {
  const Descriptor created(creat(saved_.c_str(), 0600), saved_.string());
  struct stat input {};
  if (fstat(STDIN_FILENO, &input) != 0) has_ended_ = true;
  if (S_ISREG(input.st_mode) && lseek(STDIN_FILENO, 0, SEEK_CUR) == 0) {
    saved_ = "/proc/self/fd/0";  // Opening this starts from the beginning again.
    has_ended_ = true;
  }
}

fs::path RepeatableInput::for_next_run() {
  feeder_ = {};
  if (has_ended_) return saved_;
  fs::path pipe = folder_.path() / "pipe";
  fs::remove(pipe);
  mkfifo(pipe.c_str(), 0600);
  const SignalsBlocked inherited_by_the_thread;
  feeder_ = std::jthread([this, pipe](const std::stop_token& stop) {
    int opened = -1;  // Opening fails until the run has opened the other end.
    while (!stop.stop_requested() &&
           (opened = open(pipe.c_str(), O_WRONLY | O_NONBLOCK | O_CLOEXEC)) < 0) {
      std::this_thread::sleep_for(std::chrono::microseconds(200));
    }
    if (opened >= 0) feed(stop, Descriptor(opened, pipe.string()).get());
  });
  return pipe;
}

void RepeatableInput::feed(const std::stop_token& stop, int pipe) {
  const Descriptor saved(open(saved_.c_str(), O_RDWR | O_APPEND | O_CLOEXEC), saved_.string());
  std::array<char, 65'536> buffer{};
  for (off_t sent = 0;;) {
    if (const ssize_t size = pread(saved.get(), buffer.data(), buffer.size(), sent); size > 0) {
      if (!wait_for(pipe, POLLOUT, stop)) return;
      const ssize_t written = write(pipe, buffer.data(), static_cast<std::size_t>(size));
      if (written < 0 && errno != EAGAIN) return;
      sent += std::max<ssize_t>(written, 0);
      continue;
    }
    if (!wait_for(STDIN_FILENO, POLLIN, stop)) return;
    const ssize_t size = read(STDIN_FILENO, buffer.data(), buffer.size());
    has_ended_ =
        size <= 0 || write(saved.get(), buffer.data(), static_cast<std::size_t>(size)) != size;
    if (has_ended_) return;
  }
}

}  // namespace warpwise
