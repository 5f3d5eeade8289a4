#pragma once

#include <string_view>

namespace warpwise {

// "cudaMemcpy_ptds_v7000" and "cuMemAlloc_v2" as their callers write them.
inline std::string_view name_as_written(std::string_view name) {
  if (name.starts_with("__cudaLaunchKernel")) name.remove_prefix(2);
  name = name.substr(0, name.find('_', 2));
  // The C++ template that users call forwards to this.
  if (name == "cudaLaunchKernelExC") name.remove_suffix(1);
  return name;
}

}  // namespace warpwise
