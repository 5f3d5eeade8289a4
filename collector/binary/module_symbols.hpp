#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <vector>

namespace warpwise {

struct SourceFrame {
  std::string symbol;  // Mangled, where the binary has it so. Empty in a stripped binary.
  std::string file;
  int line = 0;
};

// The symbols and debug information of one executable or library, indexed as they are needed.
// A file that cannot be read has no names.
class ModuleSymbols {
 public:
  explicit ModuleSymbols(const std::filesystem::path& path);
  ~ModuleSymbols();

  std::string symbol_at(std::uint64_t address);

  // Innermost first, with a frame for each function inlined there. Never empty.
  std::vector<SourceFrame> frames_at(std::uint64_t address);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace warpwise
