#pragma once

#include <span>
#include <vector>

namespace workloads::dispatcher {

/// Consecutive jobs, whose values lie end to end in a buffer.
struct Batch {
  int first;
  int count;
};

/// The host's side of the work: it makes each job's input and digests its output. Different jobs
/// may be handled by different threads at once.
class Jobs {
 public:
  Jobs(int count, int size, int steps);

  int size() const { return size_; }
  int steps() const { return steps_; }

  void generate(Batch batch, std::span<double> positions) const;
  void consume(Batch batch, std::span<const double> positions);

  /// Checks one oscillator of each job on the CPU, and returns the sum of squares of them all.
  double check() const;

 private:
  struct Digest {
    double sum_of_squares = 0;
    double sample = 0;
  };

  int size_;
  int steps_;
  std::vector<Digest> digests_;
};

}  // namespace workloads::dispatcher
