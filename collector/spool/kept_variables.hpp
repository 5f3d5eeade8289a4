#pragma once

#include <algorithm>
#include <array>

namespace warpwise::spool {

// In order of trust: a launcher inside a Slurm job sets its own rank, and inherits Slurm's.
inline constexpr std::array rank_variables{"RANK", "OMPI_COMM_WORLD_RANK", "PMI_RANK", "PMIX_RANK",
                                           "SLURM_PROCID"};

inline constexpr std::array cuda_variables{"CUDA_VISIBLE_DEVICES", "CUDA_DEVICE_ORDER",
                                           "CUDA_LAUNCH_BLOCKING", "CUDA_MODULE_LOADING",
                                           "CUDA_DEVICE_MAX_CONNECTIONS"};

// The only environment values that reach a trace: any other might be a secret.
inline constexpr auto kept_variables = [] {
  std::array<const char*, rank_variables.size() + cuda_variables.size()> all{};
  std::ranges::copy(cuda_variables, std::ranges::copy(rank_variables, all.begin()).out);
  return all;
}();

}  // namespace warpwise::spool
