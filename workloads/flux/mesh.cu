#include "workloads/common/launch.cuh"
#include "workloads/flux/mesh.hpp"

namespace workloads::flux {
namespace {

constexpr int block_size = 256;

__global__ void fill_mesh(Mesh mesh) {
  const int cell = grid_thread();
  if (cell >= mesh.cells()) return;
  for (int u = 0; u < unknowns; ++u) mesh.state[mesh.offset(u, cell)] = initial_value(u, cell);
}

}  // namespace

void initialise(const Mesh& mesh) {
  fill_mesh<<<blocks_for(mesh.cells(), block_size), block_size>>>(mesh);
  check_launch("fill_mesh");
}

}  // namespace workloads::flux
