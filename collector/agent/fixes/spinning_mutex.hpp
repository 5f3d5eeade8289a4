#pragma once

#include <pthread.h>

namespace warpwise::agent {

// For a lock that every launch of every thread takes: to sleep on it would cost more than a launch.
class SpinningMutex {
 public:
  void lock() { pthread_mutex_lock(&mutex_); }
  void unlock() { pthread_mutex_unlock(&mutex_); }

 private:
  pthread_mutex_t mutex_ = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP;
};

}  // namespace warpwise::agent
