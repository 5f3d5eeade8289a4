#include "workloads/flux/reference.hpp"

#include <algorithm>
#include <future>
#include <vector>

#include "workloads/common/readback.hpp"
#include "workloads/common/results.hpp"
#include "workloads/flux/pencil.hpp"

namespace workloads::flux {
namespace {

constexpr int samples = 3;
constexpr int core_extent = 4;

/// Values that the device mesh must hold.
struct Sample {
  std::vector<std::size_t> offsets;
  std::vector<double> values;
};

/// A cell of a box that is centred on a cell of the mesh.
struct BoxCell {
  int in_mesh = 0;
  bool in_core = true;
};

BoxCell locate(const Mesh& mesh, int centre, const Mesh& box, int cell) {
  BoxCell located;
  int stride = 1;
  for (int axis = 0; axis < axes; ++axis) {
    const int extent = mesh.extent[axis];
    const int from_centre = cell % box.extent[axis] - box.extent[axis] / 2;
    located.in_mesh += (centre % extent + from_centre + extent) % extent * stride;
    located.in_core &= from_centre >= -core_extent / 2 && from_centre < core_extent / 2;
    stride *= extent;
    centre /= extent;
    cell /= box.extent[axis];
  }
  return located;
}

void advance_on_cpu(Mesh& box, int steps) {
  box.advance(steps, [](const Sweep& sweep) {
    std::vector<double> arrays(Temporaries::doubles_for(sweep.length));
    for (int pencil = 0; pencil < sweep.pencils; ++pencil) {
      sweep_pencil(sweep, pencil, {arrays.data(), 1, Temporaries::rows});
    }
  });
}

/// Solves a box cut from the mesh as if it were periodic itself. The error of that creeps in by a
/// halo a step, and the box is just so large that it never reaches the core.
Sample solve_around(const Mesh& mesh, int centre, int steps) {
  Mesh box{};
  for (int axis = 0; axis < axes; ++axis) {
    box.extent[axis] = std::min(mesh.extent[axis], core_extent + stencil * steps);
  }
  std::vector<double> state(box.offset(unknowns));
  std::vector<double> spare(state.size());
  box.state = state.data();
  box.spare = spare.data();
  for (int cell = 0; cell < box.cells(); ++cell) {
    const int in_mesh = locate(mesh, centre, box, cell).in_mesh;
    for (int u = 0; u < unknowns; ++u) state[box.offset(u, cell)] = initial_value(u, in_mesh);
  }

  advance_on_cpu(box, steps);

  Sample sample;
  for (int cell = 0; cell < box.cells(); ++cell) {
    const BoxCell located = locate(mesh, centre, box, cell);
    if (!located.in_core) continue;
    for (int u = 0; u < unknowns; ++u) {
      sample.offsets.push_back(mesh.offset(u, located.in_mesh));
      sample.values.push_back(box.state[box.offset(u, cell)]);
    }
  }
  return sample;
}

}  // namespace

void check_samples(const Mesh& mesh, int steps) {
  std::future<Sample> solutions[samples];
  for (int sample = 0; sample < samples; ++sample) {
    // Sample 0 is left out: its box would overlap that of sample 1, around the periodic corner.
    solutions[sample] = std::async(std::launch::async, solve_around, mesh,
                                   sample_index(sample + 1, mesh.cells()), steps);
  }
  for (auto& solution : solutions) {
    const Sample expected = solution.get();
    const std::vector<double> actual = gather(mesh.state, expected.offsets);
    for (std::size_t i = 0; i < actual.size(); ++i) {
      expect_close("mesh value", expected.offsets[i], actual[i], expected.values[i], 1);
    }
  }
}

}  // namespace workloads::flux
