// What the GPU has to beat: a few cores, with the plates in their caches.

#include "workloads/small_kernels/cpu.hpp"

#include <algorithm>
#include <atomic>
#include <vector>

#include "workloads/common/errors.hpp"
#include "workloads/common/thread_team.hpp"
#include "workloads/small_kernels/rungs.hpp"

namespace workloads::small_kernels {
namespace {

/// A step takes about a microsecond, far too little for a barrier that sleeps.
class SpinBarrier {
 public:
  explicit SpinBarrier(int size) : size_(size) {}

  void arrive_and_wait() {
    constexpr int patience = 10'000;  // After that, the thread we wait for probably has no core.
    const long everyone = (arrivals_++ / size_ + 1) * size_;
    for (int spins = 0; arrivals_ < everyone; ++spins) {
      if (spins > patience) std::this_thread::yield();
    }
  }

 private:
  int size_;
  alignas(64) std::atomic<long> arrivals_ = 0;
};

/// With plates enough for all, a thread takes whole ones and never waits.
void relax_own_plates(const Plates& plates, int steps, int thread, int threads) {
  for (int index = thread; index < plates.count; index += threads) {
    Plates plate = plates.plate(index);
    for (int step = 0; step < steps; ++step, plate.swap()) relax_rows(plate, 0, plate.size);
  }
}

void relax_own_rows(Plates plates, int steps, int thread, int threads, SpinBarrier& barrier) {
  for (int step = 0; step < steps; ++step, plates.swap()) {
    for (int index = 0; index < plates.count; ++index) {
      relax_rows(plates.plate(index), plates.size * thread / threads,
                 plates.size * (thread + 1) / threads);
    }
    barrier.arrive_and_wait();
  }
}

}  // namespace

void relax_rows(const Plates& plate, int first, int last) {
  const int size = plate.size;
  for (int row = first; row < last; ++row) {
    const int begin = row * size;
    const int end = begin + size;
    if (row == 0 || row == size - 1) {
      for (int cell = begin; cell < end; ++cell) plate.relax(cell);
      continue;
    }
    plate.relax(begin);
    // Away from the edges the loop has no branch, and the compiler vectorises it.
    const double* field = plate.field;
    for (int cell = begin + 1; cell < end - 1; ++cell) {
      plate.next[cell] =
          average(field[cell - size], field[cell + size], field[cell - 1], field[cell + 1]) +
          plate.source[cell];
    }
    plate.relax(end - 1);
  }
}

void run_cpu(Problem& problem, Trial& trial) {
  const Plates& device = problem.plates;
  const std::size_t cells = to_size(device.count * device.cells_each());
  const std::size_t bytes = cells * sizeof(double);
  std::vector<double> field(cells);
  std::vector<double> next(cells);
  std::vector<double> source(cells);
  CUDA_CHECK(cudaMemcpy(source.data(), device.source, bytes, cudaMemcpyDeviceToHost));
  Plates plates{field.data(), next.data(), source.data(), device.size, device.count};

  const int threads = problem.cpu_threads;
  SpinBarrier barrier(threads);
  ThreadTeam team(threads);
  trial.reset = [&] { std::fill_n(plates.field, cells, 0.0); };
  trial.measure([&](int steps) {
    team.run([&](int thread) {
      if (plates.count >= threads) {
        relax_own_plates(plates, steps, thread, threads);
      } else {
        relax_own_rows(plates, steps, thread, threads, barrier);
      }
    });
    if (steps % 2 == 1) plates.swap();
  });
  CUDA_CHECK(cudaMemcpy(device.field, plates.field, bytes, cudaMemcpyHostToDevice));
}

}  // namespace workloads::small_kernels
