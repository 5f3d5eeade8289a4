#include <algorithm>
#include <string>
#include <vector>

#include "workloads/common/buffers.hpp"
#include "workloads/common/command_line.hpp"
#include "workloads/common/readback.hpp"
#include "workloads/common/results.hpp"
#include "workloads/tracker/line.hpp"
#include "workloads/tracker/rungs.hpp"

namespace workloads::tracker {
namespace {

constexpr Variant<Rung> variants[] = {
    {"global", "particles updated in global memory at each element", run_global},
    {"control", "misleading: the same with the first element reused", run_control},
    {"registers", "each particle in registers for the whole line", run_registers},
    {"arrays", "particles stored as a structure of arrays", run_arrays},
    {"shared", "the line in shared memory", run_shared},
    {"rsqrt", "a reciprocal square root, and several particles a thread", run_rsqrt},
    {"hoisted", "the direction computed once for a line of drifts", run_hoisted},
};

/// The coordinates that an element can change.
constexpr const char* moving_names[] = {"x", "px", "y", "py", "z"};
constexpr int moving = static_cast<int>(std::size(moving_names));

void check_samples(const Beam& beam, const std::vector<Element>& line) {
  constexpr int samples = 256;
  std::vector<std::size_t> offsets;
  std::vector<Particle> expected;
  for (int sample = 0; sample < samples; ++sample) {
    const int index = sample_index(sample, beam.count());
    offsets.push_back(to_size(index) * beam.stride());
    expected.push_back(initial_particle(index));
  }
  for (const Element& element : line) {
    for (Particle& particle : expected) track(particle, element);
  }
  // Rounding errors grow with the length of the line.
  const double scale = beam_size * std::max(1.0, static_cast<double>(line.size()) / 1000);
  for (int c = 0; c < moving; ++c) {
    const std::vector<double> actual = gather(beam.column(c), offsets);
    const std::string quantity = std::string(moving_names[c]) + " of particle";
    for (std::size_t i = 0; i < actual.size(); ++i) {
      expect_close(quantity, offsets[i] / beam.stride(), actual[i], coordinate(expected[i], c),
                   scale);
    }
  }
}

void run(int argc, char** argv) {
  int count = 10'240'000;
  int elements = 1000;
  std::string kind = "drifts";
  bool roofline = false;
  CommandLine options("Particles through a beam line, one thread a particle.");
  options.number("--particles", count, 1, 1'000'000'000, "Particles, of 7 doubles each");
  options.number("--elements", elements, 1, 10'000, "Elements in the line");
  options.choice("--line", kind, {"drifts", "uniform", "mixed"},
                 "drifts (random lengths), uniform (equal ones) or mixed (with magnets)");
  options.flag("--roofline", roofline, "Compare the run with this GPU's measured ceilings");
  Rung* const rung = options.parse(argc, argv, variants);

  std::vector<Element> line = make_line(kind, elements);
  const DeviceArray<Element> device_line(line);
  const DeviceArray<double> values(to_size(count) * coordinates);
  Beam beam(values.data(), count);

  Trial trial{.count = elements, .warm_up_count = 2, .reset = [&] { beam.initialise(); }};
  rung(beam, {line, device_line.data()}, trial);

  // The control is checked against what it computes. Its results show that this is another problem.
  if (rung == run_control) line = make_line("uniform", elements);
  check_samples(beam, line);
  for (int c = 0; c < moving; ++c) {
    print_result(moving_names[c], sum_on_device(beam.column(c), count, beam.stride()).squares);
  }
  if (roofline) {
    constexpr double bytes_per_particle = (6 + 3) * sizeof(double);  // Six read; x, y, z written.
    report_roofline({.bytes = count * bytes_per_particle, .flops = count * compulsory_flops(line)},
                    trial.seconds);
  }
}

}  // namespace
}  // namespace workloads::tracker

int main(int argc, char** argv) {
  return workloads::run_workload(workloads::tracker::run, argc, argv);
}
