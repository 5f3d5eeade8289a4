// The fake driver's memory, which is all the host's, and its copies.
#include <sys/mman.h>

#include <algorithm>
#include <cstring>
#include <map>
#include <mutex>

#include "tests/doubles/fake.hpp"

namespace fake {
namespace {

constexpr std::uintptr_t page = 4096;

enum class Kind { pageable, device, pinned, registered };

struct Block {
  std::size_t bytes;
  Kind kind;
};

struct Memory {
  std::mutex mutex;
  std::map<std::uintptr_t, Block> blocks;
  const std::size_t capacity = static_cast<std::size_t>(setting("FAKE_MEMORY_MB", 1024)) << 20;
  std::size_t used = 0;
};
Memory& memory = *new Memory;

struct Found {
  Kind kind = Kind::pageable;
  bool straddles = false;
};

Found find(std::uintptr_t address, std::size_t bytes) {
  const std::lock_guard lock(memory.mutex);
  auto block = memory.blocks.lower_bound(address + bytes);
  if (block == memory.blocks.begin()) return {};
  const auto& [begin, its] = *--block;
  const std::uintptr_t end = begin + its.bytes;
  return end > address ? Found{its.kind, begin > address || end < address + bytes} : Found();
}

CUresult allocate(std::uintptr_t* address, std::size_t bytes, Kind kind) {
  const std::lock_guard lock(memory.mutex);
  if (kind == Kind::device && bytes > memory.capacity - memory.used)
    return CUDA_ERROR_OUT_OF_MEMORY;
  memory.used += kind == Kind::device ? bytes : 0;
  *address = reinterpret_cast<std::uintptr_t>(std::malloc(bytes));
  memory.blocks[*address] = {bytes, kind};
  return CUDA_SUCCESS;
}

CUresult release(std::uintptr_t address, Kind kind) {
  await_all();
  const std::lock_guard lock(memory.mutex);
  const auto block = memory.blocks.find(address);
  if (block == memory.blocks.end() || block->second.kind != kind) return CUDA_ERROR_INVALID_VALUE;
  memory.used -= kind == Kind::device ? block->second.bytes : 0;
  memory.blocks.erase(block);
  if (kind != Kind::registered) std::free(reinterpret_cast<void*>(address));
  return CUDA_SUCCESS;
}

// Registered pages are locked, which new ones at their address are not.
bool has_been_replaced(std::uintptr_t address) {
  return msync(reinterpret_cast<void*>(address / page * page), page, MS_INVALIDATE) == 0;
}

CUresult copy(std::uintptr_t to, std::uintptr_t from, std::size_t bytes, CUstream stream) {
  auto* const target = reinterpret_cast<char*>(to);
  const auto* const source = reinterpret_cast<const char*>(from);
  const Found to_block = find(to, bytes);
  const Found from_block = find(from, bytes);
  if (to_block.straddles || from_block.straddles) return CUDA_ERROR_INVALID_VALUE;
  if ((to_block.kind == Kind::registered && has_been_replaced(to)) ||
      (from_block.kind == Kind::registered && has_been_replaced(from))) {
    return CUDA_SUCCESS;  // The old pages take part instead.
  }
  if (to_block.kind == Kind::pageable) {
    await(stream);
    std::memcpy(target, source, bytes);
  } else if (from_block.kind == Kind::pageable) {
    occupy(stream, 0, [=, data = std::string(source, bytes)] { data.copy(target, bytes); });
  } else {
    occupy(stream, 0, [=] { std::memcpy(target, source, bytes); });
  }
  return CUDA_SUCCESS;
}

CUresult blocking_copy(std::uintptr_t to, std::uintptr_t from, std::size_t bytes, CUstream stream) {
  const CUresult status = copy(to, from, bytes, stream);
  await(stream);
  return status;
}

template <class Element>
CUresult fill(CUdeviceptr to, Element value, std::size_t count, CUstream stream) {
  occupy(stream, 0, [=] { std::fill_n(reinterpret_cast<Element*>(to), count, value); });
  return CUDA_SUCCESS;
}

std::uintptr_t word(const void* address) {
  return reinterpret_cast<std::uintptr_t>(address);
}

}  // namespace

CUresult allocate_on_device(CUdeviceptr* address, std::size_t bytes) {
  return allocate(reinterpret_cast<std::uintptr_t*>(address), bytes, Kind::device);
}

CUresult copy_to_host(void* to, CUdeviceptr from, std::size_t bytes, CUstream stream) {
  return copy(word(to), from, bytes, stream);
}

}  // namespace fake

using namespace fake;

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

CUresult cuDeviceTotalMem_v2(std::size_t* bytes, CUdevice) {
  return answer(bytes, memory.capacity, CUDA_SUCCESS);
}
CUresult cuMemGetInfo_v2(std::size_t* free_bytes, std::size_t* total) {
  const std::lock_guard lock(memory.mutex);
  *total = memory.capacity;
  return answer(free_bytes, memory.capacity - memory.used, CUDA_SUCCESS);
}
CUresult cuMemFree_v2(CUdeviceptr address) {
  return release(address, Kind::device);
}
CUresult cuMemHostAlloc(void** address, std::size_t bytes, unsigned) {
  return allocate(reinterpret_cast<std::uintptr_t*>(address), bytes, Kind::pinned);
}
CUresult cuMemFreeHost(void* address) {
  return release(word(address), Kind::pinned);
}
CUresult cuMemHostRegister_v2(void* address, std::size_t bytes, unsigned) {
  if (find(word(address), bytes).kind != Kind::pageable)
    return CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED;
  if (mlock(address, bytes) != 0) return CUDA_ERROR_OUT_OF_MEMORY;
  const std::lock_guard lock(memory.mutex);
  memory.blocks[word(address)] = {bytes, Kind::registered};
  return CUDA_SUCCESS;
}
CUresult cuMemHostUnregister(void* address) {
  return release(word(address), Kind::registered);
}
CUresult cuPointerGetAttributes(unsigned count, CUpointer_attribute* attributes, void** answers,
                                CUdeviceptr address) {
  const Kind kind = find(address, 1).kind;
  for (unsigned i = 0; i < count; ++i) {
    if (attributes[i] == CU_POINTER_ATTRIBUTE_CONTEXT)
      return cuCtxGetCurrent(static_cast<CUcontext*>(answers[i]));
    const bool has_type =
        attributes[i] == CU_POINTER_ATTRIBUTE_MEMORY_TYPE && kind != Kind::pageable;
    const unsigned type = kind == Kind::device ? CU_MEMORYTYPE_DEVICE : CU_MEMORYTYPE_HOST;
    *static_cast<unsigned*>(answers[i]) = has_type ? type : 0;
  }
  return CUDA_SUCCESS;
}

CUresult cuMemcpyHtoD_v2(CUdeviceptr to, const void* from, std::size_t bytes) {
  return blocking_copy(to, word(from), bytes, nullptr);
}
CUresult cuMemcpyHtoD_v2_ptds(CUdeviceptr to, const void* from, std::size_t bytes) {
  return blocking_copy(to, word(from), bytes, CU_STREAM_PER_THREAD);
}
CUresult cuMemcpyDtoH_v2_ptds(void* to, CUdeviceptr from, std::size_t bytes) {
  return blocking_copy(word(to), from, bytes, CU_STREAM_PER_THREAD);
}
CUresult cuMemcpyHtoDAsync_v2(CUdeviceptr to, const void* from, std::size_t bytes,
                              CUstream stream) {
  return copy(to, word(from), bytes, stream);
}
CUresult cuMemcpyDtoHAsync_v2(void* to, CUdeviceptr from, std::size_t bytes, CUstream stream) {
  return copy(word(to), from, bytes, stream);
}
CUresult cuMemcpyDtoDAsync_v2(CUdeviceptr to, CUdeviceptr from, std::size_t bytes,
                              CUstream stream) {
  return copy(to, from, bytes, stream);
}
CUresult cuMemsetD8Async(CUdeviceptr to, unsigned char value, std::size_t count, CUstream stream) {
  return fill(to, value, count, stream);
}
CUresult cuMemsetD32Async(CUdeviceptr to, unsigned value, std::size_t count, CUstream stream) {
  return fill(to, value, count, stream);
}

}  // extern "C"
// NOLINTEND(readability-identifier-naming)
