#include "collector/agent/interpose/call_data.hpp"

#include <mutex>
#include <set>
#include <tuple>
#include <unordered_map>
#include <utility>

namespace warpwise::agent {
namespace {

template <class Value>
Value attribute_of(Word address, CUpointer_attribute attribute) {
  Value value{};
  void* answer = &value;
  driver().pointer_attributes(1, &attribute, &answer, address);
  return value;
}

bool is_host(CUmemorytype type, CUdeviceptr address) {
  return type == CU_MEMORYTYPE_UNIFIED ? memory_type_of(address) != CU_MEMORYTYPE_DEVICE
                                       : type == CU_MEMORYTYPE_HOST;
}

std::string_view blocking_name(const DriverCall& copy) {
  std::string_view name = copy.name();
  if (name.ends_with("Async")) name.remove_suffix(std::string_view("Async").size());
  return name;
}

template <class Copy>
std::optional<HostRegion> pitched_readback(const Copy& copy) {
  if (is_host(copy.srcMemoryType, copy.srcDevice) || !is_host(copy.dstMemoryType, copy.dstDevice))
    return {};
  const char* base = copy.dstMemoryType == CU_MEMORYTYPE_HOST
                         ? static_cast<const char*>(copy.dstHost)
                         : reinterpret_cast<const char*>(copy.dstDevice);
  HostRegion region{base + copy.dstY * copy.dstPitch + copy.dstXInBytes, copy.WidthInBytes,
                    copy.Height, copy.dstPitch};
  if constexpr (requires { copy.Depth; }) {
    region.slices = copy.Depth;
    region.slice_pitch = copy.dstPitch * copy.dstHeight;
    region.first += copy.dstZ * region.slice_pitch;
  }
  return region;
}

std::string packed_parameters(void** options) {
  const char* buffer = nullptr;
  std::size_t size = 0;
  for (; options[0] != CU_LAUNCH_PARAM_END; options += 2) {
    if (options[0] == CU_LAUNCH_PARAM_BUFFER_POINTER) buffer = static_cast<const char*>(options[1]);
    if (options[0] == CU_LAUNCH_PARAM_BUFFER_SIZE) size = *static_cast<std::size_t*>(options[1]);
  }
  return buffer != nullptr ? std::string(buffer, size) : std::string();
}

struct Layout {
  std::vector<std::size_t> offsets;
  std::vector<std::size_t> sizes;

  std::size_t bytes() const { return offsets.empty() ? 0 : offsets.back() + sizes.back(); }
  bool operator<(const Layout& other) const {
    return std::tie(offsets, sizes) < std::tie(other.offsets, other.sizes);
  }
};

// A launch takes either kind of handle, and only the driver can tell which it is.
Layout ask_for_layout(void* kernel) {
  Layout layout;
  for (const auto describe : {driver().function_parameter, driver().kernel_parameter}) {
    std::size_t offset = 0;
    std::size_t size = 0;
    while (describe(kernel, layout.sizes.size(), &offset, &size) == CUDA_SUCCESS) {
      layout.offsets.push_back(offset);
      layout.sizes.push_back(size);
    }
    if (!layout.sizes.empty()) break;
  }
  return layout;
}

// Few differ, so all are kept.
const Layout& kept(Layout layout) {
  static auto& mutex = *new std::mutex;
  static auto& all = *new std::set<Layout>;
  const std::lock_guard lock(mutex);
  return *all.insert(std::move(layout)).first;
}

const Layout* layout_of(void* kernel, bool has_run) {
  struct Known {
    std::uint32_t generation = 0;
    std::unordered_map<void*, const Layout*> layouts;
  };
  auto& [generation, layouts] = per_thread<Known>();
  if (const auto now = Layer::code_generation(); std::exchange(generation, now) != now)
    layouts.clear();
  const Layout*& layout = layouts[kernel];
  if (layout == nullptr && has_run) layout = &kept(ask_for_layout(kernel));
  return layout;
}

}  // namespace

unsigned memory_type_of(Word address) {
  return attribute_of<unsigned>(address, CU_POINTER_ATTRIBUTE_MEMORY_TYPE);
}

CUcontext context_of(Word address) {
  return attribute_of<CUcontext>(address, CU_POINTER_ATTRIBUTE_CONTEXT);
}

bool is_only_on_device(Word address) {
  return memory_type_of(address) == CU_MEMORYTYPE_DEVICE &&
         attribute_of<unsigned>(address, CU_POINTER_ATTRIBUTE_IS_MANAGED) == 0;
}

bool is_pageable_upload(const LinearCopy& copy) {
  return copy.direction == Direction::to_device && copy.from != 0 && copy.bytes > 0 &&
         memory_type_of(copy.from) == 0;
}

std::optional<LinearCopy> linear_copy_of(const DriverCall& copy) {
  const std::string_view name = blocking_name(copy);
  LinearCopy linear{copy.argument<Word>(0), copy.argument<Word>(1), copy.argument<Word>(2)};
  if (name == "cuMemcpyHtoD") {
    linear.direction = Direction::to_device;
  } else if (name == "cuMemcpyDtoH") {
    linear.direction = Direction::to_host;
  } else if (name == "cuMemcpyDtoD") {
    linear.direction = Direction::on_device;
  } else if (name == "cuMemcpy") {
    const bool to_host = is_host(CU_MEMORYTYPE_UNIFIED, linear.to);
    linear.direction = is_host(CU_MEMORYTYPE_UNIFIED, linear.from)
                           ? (to_host ? Direction::on_host : Direction::to_device)
                           : (to_host ? Direction::to_host : Direction::on_device);
  } else {
    return {};
  }
  return linear;
}

std::optional<HostRegion> readback_of(const DriverCall& copy) {
  const std::string_view name = blocking_name(copy);
  const auto* destination = copy.argument<const char*>(0);
  if (name == "cuMemcpyAtoH") return HostRegion{destination, copy.argument<std::size_t>(3)};
  if (name.starts_with("cuMemcpy2D")) return pitched_readback(*copy.argument<CUDA_MEMCPY2D*>(0));
  if (name == "cuMemcpy3D") return pitched_readback(*copy.argument<CUDA_MEMCPY3D*>(0));
  const std::optional<LinearCopy> linear = linear_copy_of(copy);
  if (linear && linear->direction == Direction::to_host)
    return HostRegion{destination, linear->bytes};
  return {};
}

std::optional<AddressRange> allocation_of(const DriverCall& call) {
  const auto range = [](Word begin, Word bytes) { return AddressRange{begin, begin + bytes}; };
  switch (call.role()) {
    case CallRole::allocate:
    case CallRole::allocate_async:
    case CallRole::allocate_managed:
    case CallRole::allocate_pinned:
    case CallRole::reserve: return range(*call.argument<Word*>(0), call.argument<Word>(1));
    case CallRole::allocate_pitched:
      return range(*call.argument<Word*>(0), *call.argument<Word*>(1) * call.argument<Word>(3));
    case CallRole::pin: return range(call.argument<Word>(0), call.argument<Word>(1));
    default: return {};
  }
}

std::optional<KernelLaunch> kernel_launch_of(const DriverCall& launch, bool has_run) {
  if (driver().function_parameter == nullptr) return {};
  const bool ex = launch.role() == CallRole::launch_ex;
  const bool cooperative = launch.role() == CallRole::launch_cooperative;
  const auto number = [&](std::size_t index) { return launch.argument<unsigned>(index); };
  KernelLaunch result;
  result.kernel = launch.argument<void*>(ex ? 1 : 0);
  const auto* config = launch.argument<const CUlaunchConfig*>(0);
  if (config == nullptr || result.kernel == nullptr) return {};
  if (ex) {
    result.grid = {config->gridDimX, config->gridDimY, config->gridDimZ};
    result.block = {config->blockDimX, config->blockDimY, config->blockDimZ};
    result.shared_bytes = config->sharedMemBytes;
  } else {
    result.grid = {number(1), number(2), number(3)};
    result.block = {number(4), number(5), number(6)};
    result.shared_bytes = number(7);
  }
  result.is_plain = ex ? config->numAttrs == 0 : !cooperative;

  const Layout* const known = layout_of(result.kernel, has_run);
  if (known == nullptr) return {};
  const Layout& layout = *known;
  result.offsets = &layout.offsets;
  auto* const options = cooperative ? nullptr : launch.argument<void**>(ex ? 3 : 10);
  if (auto* const values = launch.argument<const char**>(ex ? 2 : 9)) {
    result.parameters.resize(layout.bytes());
    for (std::size_t i = 0; i < layout.sizes.size(); ++i)
      std::memcpy(&result.parameters[layout.offsets[i]], values[i], layout.sizes[i]);
  } else if (options != nullptr) {
    result.parameters = packed_parameters(options);
  }
  if (result.parameters.size() < layout.bytes()) return {};
  return result;
}

}  // namespace warpwise::agent
