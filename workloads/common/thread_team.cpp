#include "workloads/common/thread_team.hpp"

#include "workloads/common/portable.hpp"

namespace workloads {

ThreadTeam::ThreadTeam(int size) : barrier_(size + 1) {
  failures_.resize(to_size(size));
  try {
    for (int member = 0; member < size; ++member) {
      threads_.emplace_back([this, member] { serve(member); });
    }
  } catch (...) {
    // Stands in for the threads that never started, so that the others can leave.
    barrier_.wait(barrier_.arrive(size + 1 - std::ssize(threads_)));
    throw;
  }
}

ThreadTeam::~ThreadTeam() {
  task_ = nullptr;
  barrier_.arrive_and_wait();
}

void ThreadTeam::run(const std::function<void(int)>& task) {
  task_ = &task;
  barrier_.arrive_and_wait();  // Start.
  barrier_.arrive_and_wait();  // Finish.
  for (const auto& failure : failures_) {
    if (failure) std::rethrow_exception(failure);
  }
}

void ThreadTeam::serve(int member) {
  while (true) {
    barrier_.arrive_and_wait();
    if (task_ == nullptr) return;
    try {
      (*task_)(member);
    } catch (...) {
      failures_[to_size(member)] = std::current_exception();
    }
    barrier_.arrive_and_wait();
  }
}

}  // namespace workloads
