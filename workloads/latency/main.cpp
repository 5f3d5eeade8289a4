#include <fmt/format.h>

#include <vector>

#include "workloads/common/buffers.hpp"
#include "workloads/common/command_line.hpp"
#include "workloads/common/readback.hpp"
#include "workloads/common/results.hpp"
#include "workloads/latency/polynomial.hpp"
#include "workloads/latency/probes.hpp"
#include "workloads/latency/rungs.hpp"

namespace workloads::latency {
namespace {

constexpr Variant<Rung> variants[] = {
    {"serial", "few warps, each with one load from device memory in flight", run_serial},
    {"fewer-loads", "a tenth of the loads", run_fewer_loads},
    {"more-warps", "as many warps as the GPU holds", run_more_warps},
    {"independent", "eight loads in flight a thread, by hand", run_independent},
    {"restrict", "loads overlapped by the compiler, given __restrict__", run_restrict},
    {"combined", "independent loads and more warps", run_combined},
};

void check_samples(const Problem& problem, const std::vector<float>& coefficients, int count) {
  constexpr int samples = 4096;
  std::vector<std::size_t> indices(samples);
  for (int sample = 0; sample < samples; ++sample)
    indices[to_size(sample)] = to_size(sample_index(sample, count));
  const std::vector<float> actual = gather(problem.out, indices);
  for (std::size_t i = 0; i < indices.size(); ++i) {
    const float expected = evaluate(coefficients.data(), input_value(static_cast<int>(indices[i])));
    expect_close("value", indices[i], actual[i], expected, 1);
  }
}

void report_latencies() {
  // No L1 cache is smaller than 16 KiB or larger than 256 KiB, and no L2 cache is under 1 MiB.
  const std::size_t l2_bytes = to_size(device_attribute(cudaDevAttrL2CacheSize));
  fmt::print(stderr, "load latency in cycles: L1 {:.0f}, L2 {:.0f}, device memory {:.0f}\n",
             measure_load_latency(16 << 10), measure_load_latency(1 << 20),
             measure_load_latency(4 * l2_bytes));
}

void report_bandwidths(const float* values, int count) {
  const int max_warps = device_attribute(cudaDevAttrMaxThreadsPerMultiProcessor) / warp_size;
  fmt::print(stderr, "GB/s read, by warps a multiprocessor and loads in flight a thread:\n");
  fmt::print(stderr, "{:>6}{:>8}{:>8}{:>8}\n", "warps", 1, 4, 16);
  for (int warps = 1; warps <= max_warps; warps *= 2) {
    const auto rate = [&](int loads) {
      return 1e-9 * measure_read_bandwidth(values, count, warps, loads);
    };
    fmt::print(stderr, "{:>6}{:>8.0f}{:>8.0f}{:>8.0f}\n", warps, rate(1), rate(4), rate(16));
  }
}

void run(int argc, char** argv) {
  int count = 1 << 26;
  bool probe = false;
  bool roofline = false;
  CommandLine options("A polynomial over a large array, limited by the latency of its loads.");
  options.number("--values", count, 1, 1 << 30, "Floats in the array");
  options.flag("--probe", probe, "Measure load latencies, and bandwidth against work in flight");
  options.flag("--roofline", roofline, "Compare the run with this GPU's measured ceilings");
  Rung* const rung = options.parse(argc, argv, variants);

  std::vector<float> coefficients(terms);
  for (int term = 0; term < terms; ++term)
    coefficients[to_size(term)] = static_cast<float>(random_signed(1, term));
  const DeviceArray<float> device_coefficients(coefficients);
  const DeviceArray<float> in(to_size(count));
  DeviceArray<float> out(in.size());
  initialise(in.data(), count);
  const Problem problem{device_coefficients.data(), in.data(), out.data()};

  Trial trial{.count = count, .warm_up_count = 1, .reset = [&] { out.clear(); }};
  rung(problem, trial);

  check_samples(problem, coefficients, count);
  print_result("values", sum_on_device(out.data(), count).squares);
  if (roofline)
    report_roofline({.bytes = 2 * static_cast<double>(in.bytes()), .flops = 0}, trial.seconds);
  if (probe) {
    report_latencies();
    report_bandwidths(in.data(), count);
  }
}

}  // namespace
}  // namespace workloads::latency

int main(int argc, char** argv) {
  return workloads::run_workload(workloads::latency::run, argc, argv);
}
