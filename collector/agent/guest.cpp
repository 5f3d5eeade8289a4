#include "collector/agent/guest.hpp"

#include <atomic>
#include <csignal>
#include <thread>
#include <utility>

namespace warpwise::agent {
namespace {

std::atomic<std::int64_t> failures;

[[gnu::constructor]] void watch_forks() {
  pthread_atfork(nullptr, nullptr, [] {
    ++fork_generation;
    failures = 0;
  });
}

class SignalsBlocked {
 public:
  SignalsBlocked() {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &previous_);
  }
  ~SignalsBlocked() { pthread_sigmask(SIG_SETMASK, &previous_, nullptr); }

 private:
  sigset_t previous_{};
};

}  // namespace

void count_failure() noexcept {
  ++failures;
}

std::int64_t failure_count() {
  return failures;
}

void repeat_in_background(std::chrono::milliseconds period, std::function<void()> task) {
  const SignalsBlocked inherited_by_the_thread;
  std::thread([period, task = std::move(task)] {
    pthread_setname_np(pthread_self(), "warpwise");
    for (;;) {
      std::this_thread::sleep_for(period);
      shielded(std::ref(task));
    }
  }).detach();
}

}  // namespace warpwise::agent
