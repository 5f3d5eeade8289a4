#include "collector/agent/interpose/call_data.hpp"

#include "collector/agent/driver.hpp"

namespace warpwise::agent {
namespace {

// The driver has never heard of pageable memory, and says nothing of it.
bool is_host(CUmemorytype type, CUdeviceptr address) {
  if (type != CU_MEMORYTYPE_UNIFIED) return type == CU_MEMORYTYPE_HOST;
  CUpointer_attribute attribute = CU_POINTER_ATTRIBUTE_MEMORY_TYPE;
  unsigned found = 0;
  void* answer = &found;
  driver().pointer_attributes(1, &attribute, &answer, address);
  return found != CU_MEMORYTYPE_DEVICE;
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

std::optional<std::string> packed_parameters(void** options) {
  const char* buffer = nullptr;
  std::size_t size = 0;
  for (; options[0] != CU_LAUNCH_PARAM_END; options += 2) {
    if (options[0] == CU_LAUNCH_PARAM_BUFFER_POINTER) buffer = static_cast<const char*>(options[1]);
    if (options[0] == CU_LAUNCH_PARAM_BUFFER_SIZE) size = *static_cast<std::size_t*>(options[1]);
  }
  return buffer != nullptr ? std::string(buffer, size) : std::string();
}

}  // namespace

std::optional<HostRegion> readback_of(const DriverCall& copy) {
  std::string_view name = copy.name();
  if (name.ends_with("Async")) name.remove_suffix(std::string_view("Async").size());
  const auto* destination = copy.argument<const char*>(0);
  if (name == "cuMemcpyAtoH") return HostRegion{destination, copy.argument<std::size_t>(3)};
  if (name == "cuMemcpyDtoH" ||
      (name == "cuMemcpy" && is_host(CU_MEMORYTYPE_UNIFIED, copy.argument<CUdeviceptr>(0)) &&
       !is_host(CU_MEMORYTYPE_UNIFIED, copy.argument<CUdeviceptr>(1)))) {
    return HostRegion{destination, copy.argument<std::size_t>(2)};
  }
  if (name.starts_with("cuMemcpy2D")) return pitched_readback(*copy.argument<CUDA_MEMCPY2D*>(0));
  if (name == "cuMemcpy3D") return pitched_readback(*copy.argument<CUDA_MEMCPY3D*>(0));
  return {};
}

std::optional<std::string> parameters_of(const DriverCall& launch) {
  const bool ex = launch.role() == CallRole::launch_ex;
  auto* const kernel = launch.argument<void*>(ex ? 1 : 0);
  auto* const values = launch.argument<const char**>(ex ? 2 : 9);
  auto* const options = launch.role() == CallRole::launch_cooperative
                            ? nullptr
                            : launch.argument<void**>(ex ? 3 : 10);
  if (values == nullptr) return options != nullptr ? packed_parameters(options) : std::string();

  // A launch takes either kind of handle, and only the driver can tell which it is.
  for (const Driver::GetParameter describe :
       {driver().function_parameter, driver().kernel_parameter}) {
    if (describe == nullptr) return {};
    std::string bytes;
    std::size_t offset = 0;
    std::size_t size = 0;
    for (std::size_t index = 0; describe(kernel, index, &offset, &size) == CUDA_SUCCESS; ++index) {
      bytes.resize(offset);
      bytes.append(values[index], size);
    }
    if (!bytes.empty()) return bytes;
  }
  return std::string();
}

}  // namespace warpwise::agent
