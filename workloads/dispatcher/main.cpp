#include "workloads/common/command_line.hpp"
#include "workloads/common/results.hpp"
#include "workloads/dispatcher/rungs.hpp"

namespace workloads::dispatcher {
namespace {

constexpr Variant<Rung> variants[] = {
    {"legacy", "all threads on the legacy default stream", run_legacy},
    {"single", "one thread, whatever --threads says", run_single},
    {"per-thread", "per-thread default streams, with pageable copies", run_per_thread},
    {"streams", "a stream and a pinned buffer for each thread", run_streams},
    {"batched", "the same, with many jobs in each copy and launch", run_batched},
};

void run(int argc, char** argv) {
  int threads = 8;
  int count = 400;
  int size = 2048;
  int steps = 20'000;
  CommandLine options(
      "Host threads that each generate a job, copy it in, compute and copy it out.");
  options.number("--threads", threads, 1, 256, "Host threads");
  options.number("--jobs", count, 1, 1'000'000, "Jobs, shared among the threads");
  options.number("--job-size", size, 1, 1 << 26, "Oscillators in a job, a GPU thread each");
  options.number("--steps", steps, 1, 1'000'000, "Time steps of each oscillator");
  Rung* const rung = options.parse(argc, argv, variants);

  Jobs jobs(count, size, steps);
  Trial trial{.count = count};
  rung(jobs, threads, trial);
  print_result("positions", jobs.check());
}

}  // namespace
}  // namespace workloads::dispatcher

int main(int argc, char** argv) {
  return workloads::run_workload(workloads::dispatcher::run, argc, argv);
}
