#include <array>
#include <stdexcept>

#include "workloads/common/buffers.hpp"
#include "workloads/common/command_line.hpp"
#include "workloads/common/readback.hpp"
#include "workloads/common/results.hpp"
#include "workloads/flux/reference.hpp"
#include "workloads/flux/rungs.hpp"

namespace workloads::flux {
namespace {

constexpr Variant<Rung> variants[] = {
    {"private", "a thread a pencil, with private arrays", run_private},
    {"heap", "a thread a pencil, with arrays from the device heap", run_heap},
    {"workspace", "a thread a pencil, with arrays in one coalesced workspace", run_workspace},
    {"shared", "a block a pencil, with arrays in shared memory", run_shared},
    {"fused", "no arrays: the stages fused in registers", run_fused},
};

constexpr const char* unknown_names[] = {"density", "momentum_x", "momentum_y", "momentum_z",
                                         "energy"};
constexpr double max_cells = 5e8;  // With their halos, they are counted in an int.

std::array<Sums, unknowns> sum_unknowns(const Mesh& mesh) {
  std::array<Sums, unknowns> sums;
  for (int u = 0; u < unknowns; ++u)
    sums[to_size(u)] = sum_on_device(mesh.state + mesh.offset(u), mesh.cells());
  return sums;
}

/// A sweep reads and writes each unknown once, and computes one cell's gas and flux and one face
/// for each cell. The flops count a division or a square root as one.
CompulsoryWork compulsory_work(const Mesh& mesh, int steps) {
  constexpr int flops_per_cell = 15 + 6 + (stencil - 1) + unknowns * (16 + 14 + 3);
  const double updates = static_cast<double>(mesh.cells()) * axes * steps;
  return {.bytes = updates * 2 * sizeof(State), .flops = updates * flops_per_cell};
}

void run(int argc, char** argv) {
  Problem problem{.mesh = {{100, 150, 100}, nullptr, nullptr}, .heap_mib = 0};
  Mesh& mesh = problem.mesh;
  int steps = 5;
  bool roofline = false;
  CommandLine options("A 3D Euler solver whose sweeps need 648 bytes of temporaries a cell.");
  options.number("--nx", mesh.extent[0], stencil, 65535, "Cells along x");
  options.number("--ny", mesh.extent[1], stencil, 65535, "Cells along y");
  options.number("--nz", mesh.extent[2], stencil, 65535, "Cells along z");
  options.number("--steps", steps, 1, 1000, "Time steps, of three sweeps each");
  options.number("--heap-mib", problem.heap_mib, 0, 1 << 20,
                 "Device heap of the heap variant; 0: enough");
  options.flag("--roofline", roofline, "Compare the run with this GPU's measured ceilings");
  Rung* const rung = options.parse(argc, argv, variants);
  if (1.0 * mesh.extent[0] * mesh.extent[1] * mesh.extent[2] > max_cells) {
    throw std::invalid_argument("the mesh may have at most 500 million cells");
  }

  const DeviceArray<double> state(mesh.offset(unknowns));
  const DeviceArray<double> spare(state.size());
  mesh.state = state.data();
  mesh.spare = spare.data();
  initialise(mesh);
  const auto before = sum_unknowns(mesh);

  Trial trial{.count = steps, .warm_up_count = 1, .reset = [&] { initialise(mesh); }};
  rung(problem, trial);

  check_samples(mesh, steps);
  // The scheme conserves every unknown, which tests the cells that no sample covers.
  const auto after = sum_unknowns(mesh);
  for (std::size_t u = 0; u < after.size(); ++u) {
    expect_close("the total of unknown", u, after[u].values, before[u].values, 1e-3 * mesh.cells());
  }
  for (std::size_t u = 0; u < after.size(); ++u) print_result(unknown_names[u], after[u].squares);
  if (roofline) report_roofline(compulsory_work(mesh, steps), trial.seconds);
}

}  // namespace
}  // namespace workloads::flux

int main(int argc, char** argv) {
  return workloads::run_workload(workloads::flux::run, argc, argv);
}
