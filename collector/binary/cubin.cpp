// The agent runs this inside the target, where it cannot bring libelf along.
#include "collector/binary/cubin.hpp"

#include <elf.h>

#include <algorithm>
#include <cstring>
#include <vector>

namespace warpwise {
namespace {

// NVIDIA does not document the .nv.info sections; `cuobjdump -elf` prints them.
struct Attribute {
  std::uint8_t format;
  std::uint8_t id;
  std::uint16_t size;  // Of what follows, in the sized format. The others have nothing after them.
};
constexpr std::uint8_t sized_format = 4;
constexpr std::uint8_t external_symbols = 0x0f;
constexpr std::uint8_t least_stack_size = 0x12;
constexpr std::uint32_t unbounded_stack = ~0U;
constexpr std::string_view kernel_info = ".nv.info.";

std::string_view slice(std::string_view bytes, std::size_t offset, std::size_t size = ~0UL) {
  return bytes.substr(std::min(offset, bytes.size()), size);
}

// Zeros past the end.
template <class Value>
Value read(std::string_view bytes, std::size_t index = 0) {
  Value value{};
  slice(bytes, index * sizeof value).copy(reinterpret_cast<char*>(&value), sizeof value);
  return value;
}

std::string_view text_at(std::string_view table, std::size_t offset) {
  const std::string_view rest = slice(table, offset);
  return rest.substr(0, rest.find('\0'));
}

template <class Visit>
void for_each_attribute(std::string_view section, std::uint8_t id, Visit visit) {
  while (section.size() >= sizeof(Attribute)) {
    const auto attribute = read<Attribute>(section);
    const std::size_t size = attribute.format == sized_format ? attribute.size : 0;
    if (attribute.id == id) visit(slice(section, sizeof attribute, size));
    section = slice(section, sizeof attribute + size);
  }
}

}  // namespace

std::map<std::string_view, KernelNeeds> kernel_needs(std::string_view cubin) {
  if (!cubin.starts_with(ELFMAG)) return {};
  const auto header = read<Elf64_Ehdr>(cubin);
  const auto section = [&](std::size_t index) {
    return read<Elf64_Shdr>(slice(cubin, header.e_shoff), index);
  };
  const auto contents = [&](std::size_t index) {
    return slice(cubin, section(index).sh_offset, section(index).sh_size);
  };
  std::string_view symbols;
  std::string_view symbol_names;
  for (std::size_t index = 0; index < header.e_shnum && symbols.empty(); ++index) {
    if (section(index).sh_type != SHT_SYMTAB) continue;
    symbols = contents(index);
    symbol_names = contents(section(index).sh_link);
  }
  const auto symbol = [&](std::size_t index) {
    return text_at(symbol_names, read<Elf64_Sym>(symbols, index).st_name);
  };

  std::map<std::string_view, KernelNeeds> needs;
  for (std::size_t index = 0; index < header.e_shnum; ++index) {
    const std::string_view name = text_at(contents(header.e_shstrndx), section(index).sh_name);
    if (name == ".nv.info") {
      for_each_attribute(contents(index), least_stack_size, [&](std::string_view words) {
        const auto bytes = read<std::uint32_t>(words, 1);
        if (bytes == 0) return;
        KernelNeeds& kernel = needs[symbol(read<std::uint32_t>(words))];
        kernel.calls_functions = bytes == unbounded_stack;
        if (bytes != unbounded_stack) kernel.stack_bytes = bytes;
      });
    } else if (name.starts_with(kernel_info)) {
      for_each_attribute(contents(index), external_symbols, [&](std::string_view words) {
        for (std::size_t word = 0; word < words.size() / 4; ++word) {
          if (symbol(read<std::uint32_t>(words, word)) == "malloc") {
            needs[name.substr(kernel_info.size())].uses_heap = true;
          }
        }
      });
    }
  }
  // A kernel's own copy of a C++ function is named $KERNEL$FUNCTION.
  for (std::size_t index = 0; index < symbols.size() / sizeof(Elf64_Sym); ++index) {
    const std::string_view name = symbol(index);
    const std::size_t callee = name.starts_with('$') ? name.find("$_Z", 1) : name.npos;
    if (callee != name.npos) needs[name.substr(1, callee - 1)].calls_functions = true;
  }
  return needs;
}

}  // namespace warpwise
