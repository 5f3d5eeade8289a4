#include <algorithm>
#include <thread>
#include <vector>

#include "workloads/common/buffers.hpp"
#include "workloads/common/command_line.hpp"
#include "workloads/common/random.hpp"
#include "workloads/common/readback.hpp"
#include "workloads/common/results.hpp"
#include "workloads/small_kernels/cpu.hpp"
#include "workloads/small_kernels/rungs.hpp"

namespace workloads::small_kernels {
namespace {

constexpr Variant<Rung> variants[] = {
    {"sync", "three kernels a step, and a wait after each", run_sync},
    {"async", "the same kernels with no waits", run_async},
    {"fused", "one kernel a step for each plate", run_fused},
    {"batched", "one kernel a step for all plates, a block each", run_batched},
    {"graph", "one kernel a step, replayed as a CUDA graph", run_graph},
    {"cooperative", "one launch, with a grid barrier between steps", run_cooperative},
    {"resident", "one launch, each plate in the registers of one block", run_resident},
    {"cluster", "one launch, each plate in the registers of a cluster", run_cluster},
    {"cpu", "no GPU: a few cores", run_cpu},
};

std::vector<double> random_sources(int cells) {
  std::vector<double> sources(to_size(cells));
  for (int cell = 0; cell < cells; ++cell) sources[to_size(cell)] = random_signed(0, cell);
  return sources;
}

void check_plate(const Plates& plates, int index, const std::vector<double>& sources, int steps) {
  const std::size_t cells = to_size(plates.cells_each());
  const std::size_t first = to_size(index) * cells;
  std::vector<double> field(cells);
  std::vector<double> next(cells);
  Plates reference{field.data(), next.data(), &sources[first], plates.size, 1};
  for (int step = 0; step < steps; ++step, reference.swap()) relax_rows(reference, 0, plates.size);

  std::vector<double> actual(cells);
  CUDA_CHECK(cudaMemcpy(actual.data(), plates.field + first, cells * sizeof(double),
                        cudaMemcpyDeviceToHost));
  for (std::size_t cell = 0; cell < cells; ++cell) {
    expect_close("cell", first + cell, actual[cell], reference.field[cell], 1);
  }
}

void run(int argc, char** argv) {
  int size = 64;
  int count = 1;
  int steps = 5000;
  int cpu_threads = std::clamp(static_cast<int>(std::thread::hardware_concurrency()), 1, 6);
  CommandLine options(
      "Jacobi steps on small plates: thousands of launches with little work in each.");
  options.number("--size", size, 2, 512, "Cells along the edge of a plate");
  options.number("--plates", count, 1, 4096, "Independent plates");
  options.number("--steps", steps, 1, 10'000'000, "Steps, each of which needs the one before");
  options.number("--cpu-threads", cpu_threads, 1, 256, "Threads of the cpu variant");
  Rung* const rung = options.parse(argc, argv, variants);

  const int cells = count * size * size;
  const std::vector<double> sources = random_sources(cells);
  const DeviceArray<double> source(sources);
  DeviceArray<double> field(sources.size());
  DeviceArray<double> next(sources.size());
  Problem problem{{field.data(), next.data(), source.data(), size, count}, cpu_threads};

  Trial trial{.count = steps, .warm_up_count = 2, .reset = [&] {
                field.clear();
                next.clear();
              }};
  rung(problem, trial);

  for (int sample = 0; sample < std::min(count, 4); ++sample) {
    check_plate(problem.plates, sample_index(sample, count), sources, steps);
  }
  print_result("field", sum_on_device(problem.plates.field, cells).squares);
}

}  // namespace
}  // namespace workloads::small_kernels

int main(int argc, char** argv) {
  return workloads::run_workload(workloads::small_kernels::run, argc, argv);
}
