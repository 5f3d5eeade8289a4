// What a kernel's machine code says of it, with no GPU.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace warpwise {

// What a kernel needs beyond registers and shared memory.
struct KernelNeeds {
  std::uint32_t stack_bytes = 0;
  bool uses_heap = false;
  bool calls_functions = false;  // Ones that were not inlined, and so may recurse.
};

// An instruction that loads or stores a thread's local memory.
struct LocalAccess {
  bool is_store = false;
  bool is_indexed = false;     // Not at a fixed place in the stack frame.
  bool is_in_library = false;  // In a routine of the compiler's own, such as sin's slow path.
  bool is_spill = false;       // Only newer compilers mark these.
  std::string file;            // Empty without line information.
  std::int32_t line = 0;
};

struct CompiledKernel : KernelNeeds {
  std::string symbol;
  std::string name;
  std::string signature;
  std::int32_t architecture = 0;  // 90 for sm_90.
  std::int32_t registers = 0;
  std::int32_t shared_bytes = 0;   // Static only.
  std::int32_t bounded_block = 0;  // The threads that its launch bounds allow; 0 without any.
  bool is_debug_build = false;
  std::optional<std::vector<LocalAccess>> local_accesses;  // Nothing without nvdisasm.
};

}  // namespace warpwise
