// CUDA is called with the interpreter lock released, and taking it there could deadlock. A thread's
// own frames cannot change during its call, so they are read directly, as faulthandler does.
#include "collector/agent/trace/python_line.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <optional>
#include <unordered_map>
#include <vector>

#include "collector/agent/spool_writer.hpp"
#include "collector/agent/utf8.hpp"
#include "collector/store/text_map.hpp"

namespace warpwise::agent {
namespace {

using Object = const char*;

// Byte offsets in CPython's structs on 64-bit Linux, fixed within a minor version.
struct Layout {
  std::string_view version;
  int thread_frame;
  std::optional<int> indirect_frame;  // 3.11 and 3.12 reach the frame through a _PyCFrame.
  int frame_previous;
  int frame_code;
  int frame_instruction;
  std::optional<int> code_instructions;  // Without it, the instruction is an index.
  int code_file;
  int code_name;
};

constexpr std::array<Layout, 5> layouts{{
    {"3.10.", 24, {}, 24, 32, 96, {}, 104, 112},
    {"3.11.", 56, 8, 48, 32, 56, 184, 112, 120},
    {"3.12.", 56, 0, 8, 0, 56, 192, 112, 120},
    {"3.13.", 72, {}, 8, 0, 56, 200, 112, 120},
    {"3.14.", 72, {}, 8, 0, 56, 208, 112, 120},
}};
constexpr int object_type = 8;

constexpr std::size_t most_lines = 12;
constexpr std::size_t most_cached = 1 << 14;

template <class Value = Object>
Value read(Object object, int offset) {
  Value value;
  std::memcpy(&value, object + offset, sizeof value);
  return value;
}

template <class Pointer>
Pointer symbol(const char* name) {
  return reinterpret_cast<Pointer>(dlsym(RTLD_DEFAULT, name));
}

const Layout* find_layout() {
  const auto get_version = symbol<const char* (*)()>("Py_GetVersion");
  // Free-threaded and reference-tracing builds have larger object headers.
  if (get_version == nullptr || symbol<void*>("_Py_MergeZeroLocalRefcount") != nullptr ||
      symbol<void*>("PyModule_Create2TraceRefs") != nullptr) {
    return nullptr;
  }
  const std::string_view version = get_version();
  const auto* layout = std::ranges::find_if(
      layouts, [&](const Layout& known) { return version.starts_with(known.version); });
  return layout == layouts.end() ? nullptr : layout;
}

// None of these functions allocates or touches a reference count.
struct Interpreter {
  const Layout* layout = find_layout();
  Object code_type = symbol<Object>("PyCode_Type");
  int (*is_initialized)() = symbol<decltype(is_initialized)>("Py_IsInitialized");
  Object (*this_thread)() = symbol<decltype(this_thread)>("PyGILState_GetThisThreadState");
  int (*line_at)(Object, int) = symbol<decltype(line_at)>("PyCode_Addr2Line");
  long (*length)(Object) = symbol<decltype(length)>("PyUnicode_GetLength");
  wchar_t (*character)(Object, long) = symbol<decltype(character)>("PyUnicode_ReadChar");

  std::string text(Object string) const {
    std::wstring characters;
    for (long i = 0, end = length(string); i < end; ++i) characters += character(string, i);
    return to_utf8(characters);
  }
};

bool is_users_file(std::string_view path) {
  const auto has = [&](std::string_view part) { return path.find(part) != path.npos; };
  return !path.starts_with("<frozen") && path != "<shim>" && !has("/site-packages/") &&
         !has("/dist-packages/") && !has("/lib/python3") && !has("/lib64/python3") &&
         !has("/torchinductor_") && !path.starts_with("<eval_with_key");
}

struct Code {
  Object file = nullptr;  // With name, tells a new code object at the address of a freed one.
  Object name = nullptr;
  spool::TextId file_id = 0;  // 0 for a library's code.
  spool::TextId name_id = 0;
};

class CodeCache {
 public:
  const Code& describe(const Interpreter& python, Object code) {
    if (known_.size() > most_cached) known_.clear();
    Code& entry = known_[code];
    const Object file = read(code, python.layout->code_file);
    const Object name = read(code, python.layout->code_name);
    if (entry.file != file || entry.name != name) {
      const std::string path = python.text(file);
      entry = is_users_file(path) ? Code{file, name, intern(path), intern(python.text(name))}
                                  : Code{file, name};
    }
    return entry;
  }

 private:
  std::unordered_map<Object, Code> known_;
};

// Compared by its bytes.
struct Position {
  Object code;
  std::int64_t offset;
  spool::TextId file;
  spool::TextId function;
};

// Finding a line takes a search through its whole function.
class LineCache {
 public:
  std::vector<Position> stack;

  spool::TextId lines_of_stack(const Interpreter& python) {
    const std::string_view key = spool::bytes_of(stack);
    if (const auto found = known_.find(key); found != known_.end()) return found->second;
    std::vector<spool::SourceLine> lines;
    for (const auto& [code, offset, file, function] : stack) {
      const int line = python.line_at(code, static_cast<int>(offset));
      if (line > 0) lines.push_back({file, function, line});
    }
    if (known_.size() > most_cached) known_.clear();
    return known_.emplace(key, intern(lines)).first->second;
  }

 private:
  TextMap<spool::TextId> known_;
};

int instruction_offset(const Layout& layout, Object frame, Object code) {
  if (!layout.code_instructions) return 2 * read<int>(frame, layout.frame_instruction);
  return static_cast<int>(read(frame, layout.frame_instruction) - code - *layout.code_instructions);
}

}  // namespace

spool::TextId current_python_lines() {
  static const Interpreter python;
  if (python.layout == nullptr || python.is_initialized() == 0) return {};
  const Layout& layout = *python.layout;
  const Object thread = python.this_thread();
  if (thread == nullptr) return {};

  Object frame = read(thread, layout.thread_frame);
  if (frame != nullptr && layout.indirect_frame) frame = read(frame, *layout.indirect_frame);
  auto& codes = per_thread<CodeCache>();
  auto& lines = per_thread<LineCache>();
  lines.stack.clear();
  for (; frame != nullptr && lines.stack.size() < most_lines;
       frame = read(frame, layout.frame_previous)) {
    // 3.14 keeps flags in the low bits, and a frame that enters the interpreter has no code.
    const auto code =
        reinterpret_cast<Object>(read<std::uintptr_t>(frame, layout.frame_code) & ~7UL);
    if (code == nullptr || read(code, object_type) != python.code_type) continue;
    const Code& described = codes.describe(python, code);
    if (described.file_id != 0)
      lines.stack.push_back(
          {code, instruction_offset(layout, frame, code), described.file_id, described.name_id});
  }
  return lines.lines_of_stack(python);
}

}  // namespace warpwise::agent
