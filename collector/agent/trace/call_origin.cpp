#include "collector/agent/trace/call_origin.hpp"

#include <link.h>
#include <unwind.h>

#include <algorithm>
#include <filesystem>
#include <vector>

#include "collector/agent/spool_writer.hpp"
#include "collector/agent/trace/python_line.hpp"
#include "collector/agent/trace/stack_cache.hpp"

namespace warpwise::agent {
namespace {

// Enough to climb out of cuDNN and PyTorch's dispatcher.
constexpr std::size_t deepest_stack = 96;

struct Unwinding {
  std::vector<ReturnSlot> frames;
  const std::uintptr_t* previous_bottom = nullptr;
  const void* base = nullptr;
};

// A frame's return address lies in the frame that it called: at its top on x86, lower on Arm.
[[gnu::no_sanitize_address]] const std::uintptr_t* find_slot(const std::uintptr_t* bottom,
                                                             const std::uintptr_t* top,
                                                             std::uintptr_t address) {
  while (top-- > bottom) {
    if (*top == address) return top;
  }
  return nullptr;
}

_Unwind_Reason_Code visit_frame(_Unwind_Context* context, void* state) {
  auto& [frames, previous_bottom, base] = *static_cast<Unwinding*>(state);
  int interrupted = 0;
  const std::uintptr_t address = _Unwind_GetIPInfo(context, &interrupted);
  const auto* bottom = reinterpret_cast<const std::uintptr_t*>(_Unwind_GetCFA(context));
  // Beyond a signal frame lies another stack, perhaps.
  if (address == 0 || interrupted != 0) return _URC_END_OF_STACK;
  if (previous_bottom != nullptr && bottom > base) {
    const std::uintptr_t* slot = find_slot(previous_bottom, bottom, address);
    if (slot == nullptr) return _URC_END_OF_STACK;
    frames.push_back({slot, address});
  }
  previous_bottom = bottom;
  return frames.size() < deepest_stack ? _URC_NO_REASON : _URC_END_OF_STACK;
}

struct LoadedModule {
  std::string name;
  std::uintptr_t bias;
  std::vector<std::size_t> frames;
};

// dladdr would also search the symbols, which takes milliseconds in a large library.
std::vector<LoadedModule> find_modules(const std::vector<ReturnSlot>& frames) {
  std::vector<LoadedModule> modules;
  auto visit = [&](const dl_phdr_info& module) {
    for (const auto& segment : std::span(module.dlpi_phdr, module.dlpi_phnum)) {
      if (segment.p_type != PT_LOAD || (segment.p_flags & PF_X) == 0) continue;
      std::vector<std::size_t> inside;
      for (std::size_t i = 0; i < frames.size(); ++i) {
        if (frames[i].address - module.dlpi_addr - segment.p_vaddr < segment.p_memsz) {
          inside.push_back(i);
        }
      }
      if (!inside.empty()) modules.push_back({module.dlpi_name, module.dlpi_addr, inside});
    }
  };
  dl_iterate_phdr(
      [](dl_phdr_info* module, std::size_t, void* visitor) {
        shielded([&] { (*static_cast<decltype(visit)*>(visitor))(*module); });
        return 0;
      },
      &visit);
  return modules;
}

// A library in a folder with a space in its name is preloaded through /proc.
std::string module_path(const std::string& name) {
  std::error_code ignored;
  if (name.empty() || name.starts_with("/proc/"))
    return std::filesystem::read_symlink(name.empty() ? "/proc/self/exe" : name, ignored);
  return std::filesystem::absolute(name, ignored);
}

// Stack ids count within a thread.
struct ThreadStacks {
  StackCache cache;
  std::uint32_t last_id = 0;
};

[[gnu::noinline]] std::uint32_t sample_stack(ThreadStacks& stacks, const void* base) {
  Unwinding unwinding{.frames = {}, .base = base};
  unwinding.frames.reserve(deepest_stack);
  _Unwind_Backtrace(visit_frame, &unwinding);

  std::vector<spool::Frame> frames(unwinding.frames.size());
  for (const LoadedModule& module : find_modules(unwinding.frames)) {
    const spool::TextId path = intern(module_path(module.name));
    for (const std::size_t i : module.frames) {
      frames[i] = {unwinding.frames[i].address - 1 - module.bias, path};
    }
  }
  const std::uint32_t id = ++stacks.last_id;
  thread_log().add(spool::Stack{thread_log().tid(), id}, spool::bytes_of(frames));
  stacks.cache.insert(base, unwinding.frames, id);
  return id;
}

}  // namespace

[[gnu::noinline]] spool::Origin capture_origin() {
  auto& stacks = per_thread<ThreadStacks>();
  const void* base = __builtin_frame_address(0);
  const std::uint32_t known = stacks.cache.find(base);
  return {known != 0 ? known : sample_stack(stacks, base), current_python_lines(), known != 0};
}

}  // namespace warpwise::agent
