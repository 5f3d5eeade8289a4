#include "workloads/common/launch.cuh"
#include "workloads/small_kernels/stages.hpp"

namespace workloads::small_kernels {
namespace {

constexpr int block_size = 256;

__global__ void average_neighbours(Plates plate) {
  const int cell = grid_thread();
  if (cell >= plate.cells_each()) return;
  plate.next[cell] = plate.neighbour_average(cell / plate.size, cell % plate.size);
}

__global__ void add_source(Plates plate) {
  if (const int cell = grid_thread(); cell < plate.cells_each())
    plate.next[cell] += plate.source[cell];
}

__global__ void copy_back(Plates plate) {
  if (const int cell = grid_thread(); cell < plate.cells_each())
    plate.field[cell] = plate.next[cell];
}

}  // namespace

void launch_average(const Plates& plate) {
  average_neighbours<<<blocks_for(plate.cells_each(), block_size), block_size>>>(plate);
  check_launch("average_neighbours");
}

void launch_add_source(const Plates& plate) {
  add_source<<<blocks_for(plate.cells_each(), block_size), block_size>>>(plate);
  check_launch("add_source");
}

void launch_copy_back(const Plates& plate) {
  copy_back<<<blocks_for(plate.cells_each(), block_size), block_size>>>(plate);
  check_launch("copy_back");
}

}  // namespace workloads::small_kernels
