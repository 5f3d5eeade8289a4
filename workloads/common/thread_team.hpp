#pragma once

#include <barrier>
#include <exception>
#include <functional>
#include <thread>
#include <vector>

namespace workloads {

/// Host threads that outlive their tasks, so that starting them is no part of a timed run.
class ThreadTeam {
 public:
  explicit ThreadTeam(int size);
  ~ThreadTeam();

  /// Runs `task(member)` on every thread and waits for all. Rethrows the first failure.
  void run(const std::function<void(int member)>& task);

 private:
  void serve(int member);

  const std::function<void(int)>* task_ = nullptr;  // Null tells the threads to leave.
  std::barrier<> barrier_;
  std::vector<std::exception_ptr> failures_;
  std::vector<std::jthread> threads_;
};

}  // namespace workloads
