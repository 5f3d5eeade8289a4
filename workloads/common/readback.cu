#include "workloads/common/buffers.hpp"
#include "workloads/common/launch.cuh"
#include "workloads/common/readback.hpp"

namespace workloads {
namespace {

constexpr int block_size = 256;
constexpr int sum_blocks = 512;

template <typename T>
__global__ void sum_by_warp(const T* values, int count, std::size_t stride, Sums* partial) {
  Sums sums;
  for (int i = grid_thread(); i < count; i += grid_threads()) {
    const double value = values[to_size(i) * stride];
    sums.values += value;
    sums.squares += value * value;
  }
  for (unsigned distance = warp_size / 2; distance > 0; distance /= 2) {
    sums.values += __shfl_down_sync(whole_warp, sums.values, distance);
    sums.squares += __shfl_down_sync(whole_warp, sums.squares, distance);
  }
  if (lane() == 0) partial[grid_thread() / warp_size] = sums;
}

template <typename T>
__global__ void gather_values(const T* values, const std::size_t* indices, int count, T* gathered) {
  if (const int i = grid_thread(); i < count) gathered[i] = values[indices[i]];
}

}  // namespace

template <typename T>
Sums sum_on_device(const T* values, int count, std::size_t stride) {
  const DeviceArray<Sums> partial(sum_blocks * block_size / warp_size);
  sum_by_warp<<<sum_blocks, block_size>>>(values, count, stride, partial.data());
  check_launch("sum_by_warp");
  Sums total;
  for (const Sums& sums : partial.download()) {
    total.values += sums.values;
    total.squares += sums.squares;
  }
  return total;
}

template <typename T>
std::vector<T> gather(const T* values, const std::vector<std::size_t>& indices) {
  const int count = static_cast<int>(indices.size());
  const DeviceArray<std::size_t> device_indices(indices);
  const DeviceArray<T> gathered(indices.size());
  gather_values<<<blocks_for(count, block_size), block_size>>>(values, device_indices.data(), count,
                                                               gathered.data());
  check_launch("gather_values");
  return gathered.download();
}

template Sums sum_on_device(const float*, int, std::size_t);
template Sums sum_on_device(const double*, int, std::size_t);
template std::vector<float> gather(const float*, const std::vector<std::size_t>&);
template std::vector<double> gather(const double*, const std::vector<std::size_t>&);

}  // namespace workloads
