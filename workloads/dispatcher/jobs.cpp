#include "workloads/dispatcher/jobs.hpp"

#include <numeric>

#include "workloads/common/random.hpp"
#include "workloads/common/results.hpp"
#include "workloads/dispatcher/oscillator.hpp"

namespace workloads::dispatcher {

Jobs::Jobs(int count, int size, int steps) : size_(size), steps_(steps), digests_(to_size(count)) {}

void Jobs::generate(Batch batch, std::span<double> positions) const {
  auto position = positions.begin();
  for (int job = batch.first; job < batch.first + batch.count; ++job) {
    for (int i = 0; i < size_; ++i) *position++ = random_signed(job, i);
  }
}

void Jobs::consume(Batch batch, std::span<const double> positions) {
  auto begin = positions.begin();
  for (int job = batch.first; job < batch.first + batch.count; ++job, begin += size_) {
    digests_[to_size(job)] = {
        .sum_of_squares = std::transform_reduce(begin, begin + size_, begin, 0.0),
        .sample = begin[sample_index(job, size_)]};
  }
}

double Jobs::check() const {
  double total = 0;
  for (int job = 0; job < std::ssize(digests_); ++job) {
    const Digest& digest = digests_[to_size(job)];
    const double expected = oscillate(random_signed(job, sample_index(job, size_)), steps_);
    expect_close("the sample of job", to_size(job), digest.sample, expected, 1);
    total += digest.sum_of_squares;
  }
  return total;
}

}  // namespace workloads::dispatcher
