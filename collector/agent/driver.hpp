#pragma once

#include <cuda.h>
#include <dlfcn.h>

namespace warpwise::agent {

// Declares a member that points to the library's function of that name, or is null.
// NOLINTBEGIN(bugprone-macro-parentheses): `member` is declared, not evaluated.
#define WARPWISE_IMPORT(member, function) \
  decltype(&(function)) member = reinterpret_cast<decltype(&(function))>(dlsym(library, #function))

// NOLINTEND(bugprone-macro-parentheses)

// The driver that the target has loaded.
struct Driver {
  void* library = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
  WARPWISE_IMPORT(version, cuDriverGetVersion);
  WARPWISE_IMPORT(error_name, cuGetErrorName);
  WARPWISE_IMPORT(current_context, cuCtxGetCurrent);
  WARPWISE_IMPORT(current_device, cuCtxGetDevice);
  WARPWISE_IMPORT(device_name, cuDeviceGetName);
  WARPWISE_IMPORT(device_uuid, cuDeviceGetUuid_v2);
  WARPWISE_IMPORT(device_memory, cuDeviceTotalMem_v2);
  WARPWISE_IMPORT(device_attribute, cuDeviceGetAttribute);
  WARPWISE_IMPORT(function_attribute, cuFuncGetAttribute);
  WARPWISE_IMPORT(kernel_attribute, cuKernelGetAttribute);
  WARPWISE_IMPORT(is_capturing, cuStreamIsCapturing);
  WARPWISE_IMPORT(graph_nodes, cuGraphGetNodes);
  WARPWISE_IMPORT(node_type, cuGraphNodeGetType);
  WARPWISE_IMPORT(node_kernel, cuGraphKernelNodeGetParams_v2);
  WARPWISE_IMPORT(node_graph, cuGraphChildGraphNodeGetGraph);

  // From CUDA 12.3, so older headers do not declare them.
  using GetName = CUresult (*)(const char**, void*);
  GetName function_name = reinterpret_cast<GetName>(dlsym(library, "cuFuncGetName"));
  GetName kernel_name = reinterpret_cast<GetName>(dlsym(library, "cuKernelGetName"));
};

inline const Driver& driver() {
  static const Driver loaded;
  return loaded;
}

}  // namespace warpwise::agent
