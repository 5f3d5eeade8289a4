// Fails in the way that its argument names, and ignores the error as many programs do.
#include <string_view>

__global__ void plain(int*) {}
__global__ void __launch_bounds__(128) bounded(int*) {}

template <int size>
__global__ void with_array(int* data) {
  int copy[size];
  for (int i = 0; i < size; ++i) copy[i] = data[i % 8] + i;
  data[0] = copy[data[1]];
}

__global__ void with_registers(double* data) {
  double values[80];
#pragma unroll
  for (int i = 0; i < 80; ++i) values[i] = data[i];
  for (int round = 0; round < data[80]; ++round) {
#pragma unroll
    for (int i = 0; i < 80; ++i) values[i] = values[i] * values[(i + 1) % 80] + 1;
  }
#pragma unroll
  for (int i = 0; i < 80; ++i) data[i] = values[i];
}

__global__ void with_heap(int** rows) {
  rows[0] = new int[4096];
  rows[0][threadIdx.x] = 1;
}

__device__ int descend(int depth) {
  volatile int frame[16];
  frame[depth % 16] = depth;
  return depth == 0 ? 0 : descend(depth - 1) + frame[depth % 16];
}

__global__ void with_recursion(int* data, int depth) {
  *data = descend(depth);
}

__global__ void out_of_bounds(int* data) {
  data[std::size_t{1} << 40] = 1;
}

int main(int, char** argv) {
  const std::string_view how = argv[1];
  int* data = nullptr;
  cudaMalloc(&data, 4096);
  if (how == "geometry") {
    plain<<<1, dim3(64, 32)>>>(data);
    plain<<<dim3(1, 70'000), 1>>>(data);
    plain<<<0, 32>>>(data);
  } else if (how == "resources") {
    with_registers<<<1, 1024>>>(reinterpret_cast<double*>(data));
    bounded<<<1, 256>>>(data);
    plain<<<1, 1, 60'000>>>(data);
  } else if (how == "memory") {
    with_array<200'000><<<1, 1>>>(data);
    plain<<<1, 1, 1'000'000>>>(data);
    void* too_much = nullptr;
    cudaMalloc(&too_much, std::size_t{1} << 44);
  } else if (how == "heap") {
    with_heap<<<64, 64>>>(reinterpret_cast<int**>(data));
    plain<<<1, 1>>>(data);
  } else if (how == "stack") {
    with_recursion<<<1, 1>>>(data, 10'000);
  } else if (how == "address") {
    out_of_bounds<<<1, 1>>>(data);
  }
  cudaDeviceSynchronize();
}
