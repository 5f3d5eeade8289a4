#pragma once

#include <filesystem>

#include "collector/store/compiled_kernel.hpp"

namespace warpwise {

struct KernelChoice {
  std::string part;  // Of its signature, or its whole symbol.

  // Disassembling is slow. If not 0, only about this many with the largest stacks get it.
  std::size_t most_disassembled = 0;
};

// The kernels of an executable, library, object file or cubin, once for each architecture and for
// each file that was compiled with them. Throws if it has no machine code. All but a cubin need
// cuobjdump.
std::vector<CompiledKernel> read_device_code(const std::filesystem::path& binary,
                                             const KernelChoice& choice = {});

}  // namespace warpwise
