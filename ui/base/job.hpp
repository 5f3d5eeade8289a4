#pragma once

#include <QString>
#include <functional>
#include <memory>
#include <stop_token>

namespace warpwise::ui {

// Work on another thread whose result arrives on the window's. Starting again, cancelling or going
// out of scope stops the earlier work, and its result never arrives.
class Job {
 public:
  using Failed = std::function<void(const QString& cause)>;

  Job() = default;
  Job(const Job&) = delete;
  Job& operator=(const Job&) = delete;
  ~Job() { cancel(); }

  template <class Work, class Done>
  void start(Work work, Done done, Failed failed) {
    launch(
        [work, done]() -> std::function<void()> {
          return
              [done, result = std::make_shared<const decltype(work())>(work())] { done(result); };
        },
        std::move(failed));
  }

  void cancel();
  bool is_running() const { return is_running_; }

 private:
  // The work returns what to do with its result.
  void launch(std::function<std::function<void()>()> work, Failed failed);

  std::stop_source stop_;
  bool is_running_ = false;
};

}  // namespace warpwise::ui
