#include "collector/binary/disassembly.hpp"

#include <algorithm>
#include <charconv>
#include <istream>

#include "collector/record/library_code.hpp"

namespace warpwise {
namespace {

// In bytes of code.
constexpr std::uint32_t longest_angle_reduction = 0x800;

// Empty if `open` is missing.
std::string_view between(std::string_view text, std::string_view open, std::string_view close) {
  const std::size_t start = text.find(open);
  if (start == text.npos) return {};
  text.remove_prefix(start + open.size());
  return text.substr(0, text.find(close));
}

template <class Number>
Number number_at(std::string_view text, int base = 10) {
  Number number{};
  std::from_chars(text.data(), text.data() + text.size(), number, base);
  return number;
}

bool has_opcode(std::string_view line, std::string_view opcode) {
  const std::size_t at = line.find(opcode);
  return at != line.npos && line.find_first_of(" .", at + opcode.size()) == at + opcode.size();
}

// The slow path of sinf and its like is inlined. It fills a small array, reads up to three elements
// back, and ends in a conversion to double that little else has. `recent` accesses came just
// before.
void mark_angle_reduction(std::vector<LocalAccess>& accesses, std::size_t recent) {
  const auto first = accesses.end() - static_cast<std::ptrdiff_t>(recent);
  auto loads = accesses.end();
  while (loads != first && accesses.end() - loads < 3 && !(loads - 1)->is_store) --loads;
  auto stores = loads;
  while (stores != first && (stores - 1)->is_store && (stores - 1)->line == accesses.back().line)
    --stores;
  if (accesses.end() - loads < 2 || stores == loads) return;
  for (LocalAccess& access : std::span(stores, accesses.end())) access.is_in_library = true;
}

}  // namespace

void read_local_accesses(std::istream& listing, std::span<CubinKernel> kernels) {
  std::map<std::string_view, CubinKernel*> by_symbol;
  for (CubinKernel& one : kernels) by_symbol[one.kernel.symbol] = &one;
  CubinKernel* current = nullptr;
  LocalAccess here;
  std::vector<std::uint32_t> offsets;  // Of the latest accesses.
  bool is_settled = false;  // An inlined instruction has a line for each caller, innermost first.
  for (std::string line; std::getline(listing, line);) {
    if (line.starts_with("//-----")) {
      const auto found = by_symbol.find(between(line, " .text.", " "));
      current = found != by_symbol.end() ? found->second : nullptr;
      offsets.clear();
      here = {};
    } else if (line.starts_with('$')) {
      here = {};
      here.is_in_library =
          line.find("$__internal") != line.npos || line.find("$__cuda") != line.npos;
    } else if (const std::string_view file = between(line, "//## File \"", "\", line ");
               !file.empty()) {
      if (is_settled) continue;
      here.file = file;
      here.line = number_at<std::int32_t>(between(line, "\", line ", " "));
      is_settled = !is_library_function({}, file);
    } else {
      is_settled = false;
      if (current == nullptr || !current->kernel.local_accesses) continue;
      std::vector<LocalAccess>& accesses = *current->kernel.local_accesses;
      const auto offset = number_at<std::uint32_t>(between(line, "/*", "*/"), 16);
      if (has_opcode(line, " I2F.F64.S64")) {
        const auto is_recent = [&](std::uint32_t at) {
          return offset - at < longest_angle_reduction;
        };
        mark_angle_reduction(accesses,
                             static_cast<std::size_t>(std::ranges::count_if(offsets, is_recent)));
        offsets.clear();
      }
      here.is_store = has_opcode(line, " STL");
      if (!here.is_store && !has_opcode(line, " LDL")) continue;
      const std::string_view address = between(line, "[", "]");
      here.is_indexed =
          address != "R1" && !address.starts_with("R1+0x") && !address.starts_with("R1+-0x");
      here.is_spill = current->spills.contains(offset);
      accesses.push_back(here);
      offsets.push_back(offset);
    }
  }
}

}  // namespace warpwise
