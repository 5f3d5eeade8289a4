#pragma once

#include <filesystem>

#include "collector/store/compiled_kernel.hpp"

namespace warpwise {

// Every kernel of an executable, library, object file or cubin whose signature contains `part`,
// once for each architecture and for each file that was compiled with it. Throws if it has no
// machine code. All but a cubin need cuobjdump.
std::vector<CompiledKernel> read_device_code(const std::filesystem::path& binary,
                                             const std::string& part = {});

}  // namespace warpwise
