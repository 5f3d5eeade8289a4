// A kernel for each way of using local memory. It is only inspected, never run.
#include <cstdio>

__global__ void plain(float* data) {
  data[threadIdx.x] *= 2;
}

__global__ void with_array(float* data, int count) {
  float row[64];
  for (int i = 0; i < count; ++i) row[i] = data[i];  // site: array
  data[0] = row[int(data[1])];
}

__global__ __launch_bounds__(1024) void with_spills(float* data, int steps) {
  float state[96];
#pragma unroll
  for (int i = 0; i < 96; ++i) state[i] = data[i * threadIdx.x];
  for (int step = 0; step < steps; ++step) {
#pragma unroll
    for (int i = 0; i < 96; ++i) state[i] = state[i] * state[95 - i] + 1;  // site: spills
  }
#pragma unroll
  for (int i = 0; i < 96; ++i) data[i] = state[i];
}

__global__ void with_heap(void** memory) {
  *memory = malloc(64);
}

__global__ void with_printf(int value) {
  printf("%d %d\n", value, value);
}

__global__ void with_sine(double* data) {
  *data = sin(*data) * cosf(float(data[1])) + tanf(float(data[2]));
}

template <int size>
__global__ void with_shared(float* data) {
  __shared__ float tile[size];
  tile[threadIdx.x] = data[0];
  __syncthreads();
  data[1] = tile[int(data[2])];
}
template __global__ void with_shared<10000>(float*);

int main() {}
