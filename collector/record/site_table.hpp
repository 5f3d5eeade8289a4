#pragma once

#include <array>
#include <map>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "collector/binary/module_symbols.hpp"
#include "collector/store/string_pool.hpp"

namespace warpwise {

struct NativeFrame {
  std::string_view module;
  std::uint64_t address = 0;
};

// Turns sampled stacks into sites: the frames of the user's own code, each distinct chain once.
class SiteTable {
 public:
  // With `bare_paths`, files and modules are stored without their folders.
  SiteTable(Trace& trace, StringPool& strings, bool bare_paths)
      : trace_(trace), strings_(strings), bare_paths_(bare_paths) {}

  // nvcc gives a kernel's host-side stub the kernel's own name.
  void note_kernel(std::string signature) { kernel_signatures_.insert(std::move(signature)); }

  // Both are innermost first. `script` has the interpreter's lines that led there.
  Id<Site> intern(std::span<const NativeFrame> stack, std::span<const SourceFrame> script);

  // For a kernel's instruction: its line, then those that it was inlined in. All are quoted.
  Id<Site> intern_lines(std::span<const SourceFrame> lines);

 private:
  struct Place {
    SourceFrame frame;
    std::string_view module;
  };
  struct UserCode {
    std::vector<Place> places;  // Innermost first.
    std::string via;
  };

  ModuleSymbols& symbols_of(std::string_view module);
  const std::vector<SourceFrame>& frames_at(const NativeFrame& frame);
  UserCode find_user_code(std::span<const NativeFrame> stack);
  std::string pytorch_operator(std::span<const NativeFrame> stack);
  bool is_launch_stub(const SourceFrame& frame, std::string_view callee) const;
  Id<Site> add(Id<Site> caller, const Place& place, std::string_view via);
  void quote(Id<Site> site, const SourceFrame& frame);

  Trace& trace_;
  StringPool& strings_;
  bool bare_paths_;
  std::set<std::string> kernel_signatures_;
  std::map<std::string, ModuleSymbols, std::less<>> modules_;
  std::map<std::pair<const ModuleSymbols*, std::uint64_t>, std::vector<SourceFrame>> frames_;
  std::map<std::array<std::uint32_t, 6>, Id<Site>> sites_;
};

}  // namespace warpwise
