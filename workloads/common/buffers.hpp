#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "workloads/common/device.hpp"
#include "workloads/common/errors.hpp"
#include "workloads/common/portable.hpp"

namespace workloads {

/// An array in device memory.
template <typename T>
class DeviceArray {
 public:
  explicit DeviceArray(std::size_t size) : size_(size) {
    void* memory = nullptr;
    CUDA_CHECK(cudaMalloc(&memory, bytes()));
    memory_.reset(memory);
  }
  explicit DeviceArray(const std::vector<T>& values) : DeviceArray(values.size()) {
    CUDA_CHECK(cudaMemcpy(data(), values.data(), bytes(), cudaMemcpyHostToDevice));
  }

  T* data() const { return static_cast<T*>(memory_.get()); }
  std::size_t size() const { return size_; }
  std::size_t bytes() const { return size_ * sizeof(T); }

  void clear() { CUDA_CHECK(cudaMemset(data(), 0, bytes())); }

  std::vector<T> download() const {
    std::vector<T> values(size_);
    CUDA_CHECK(cudaMemcpy(values.data(), data(), bytes(), cudaMemcpyDeviceToHost));
    return values;
  }

 private:
  std::size_t size_;
  Owned<void*, cudaFree> memory_;
};

/// An array in page-locked host memory, which the copy engines reach without the CPU's help.
template <typename T>
class PinnedArray {
 public:
  explicit PinnedArray(std::size_t size) : size_(size) {
    void* memory = nullptr;
    CUDA_CHECK(cudaMallocHost(&memory, size * sizeof(T)));
    memory_.reset(memory);
  }

  std::span<T> span() const { return {static_cast<T*>(memory_.get()), size_}; }

 private:
  std::size_t size_;
  Owned<void*, cudaFreeHost> memory_;
};

}  // namespace workloads
