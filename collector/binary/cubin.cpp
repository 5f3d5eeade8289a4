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
constexpr std::uint8_t most_threads = 0x05;
constexpr std::uint8_t external_symbols = 0x0f;
constexpr std::uint8_t required_threads = 0x10;
constexpr std::uint8_t frame_size = 0x11;
constexpr std::uint8_t least_stack_size = 0x12;
constexpr std::uint8_t register_count = 0x2f;
constexpr std::uint8_t annotations = 0x55;
constexpr std::uint32_t spill_annotation = 1;
constexpr std::uint8_t is_kernel_flag = 0x10;
constexpr std::uint32_t unbounded_stack = ~0U;
constexpr std::string_view kernel_info = ".nv.info.";

// From sm_90 on, a kernel's shared section begins with what the driver keeps for itself.
constexpr std::size_t reserved_shared_bytes = 1024;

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

class Cubin {
 public:
  explicit Cubin(std::string_view bytes) : bytes_(bytes), header_(read<Elf64_Ehdr>(bytes)) {
    if (!bytes.starts_with(ELFMAG)) return;
    // A count or an index that is too large for the header stands in the first section.
    const std::size_t count = header_.e_shnum > 0 ? header_.e_shnum : section(0).sh_size;
    const std::size_t names =
        header_.e_shstrndx != SHN_XINDEX ? header_.e_shstrndx : section(0).sh_link;
    for (std::size_t index = 0; index < std::min(count, bytes.size() / sizeof(Elf64_Shdr));
         ++index) {
      const Elf64_Shdr one = section(index);
      sections.emplace(text_at(contents(section(names)), one.sh_name), one);
      size = std::max(size, header_.e_shoff + (index + 1) * sizeof one);
      if (one.sh_type != SHT_SYMTAB || !symbols_.empty()) continue;
      symbols_ = contents(one);
      symbol_names_ = contents(section(one.sh_link));
    }
    size = std::min(bytes.size(),
                    std::max(size, header_.e_phoff + header_.e_phnum * sizeof(Elf64_Phdr)));
  }

  std::string_view contents(const Elf64_Shdr& one) const {
    return slice(bytes_, one.sh_offset, one.sh_size);
  }
  Elf64_Shdr named(std::string_view name) const {
    const auto found = sections.find(name);
    return found != sections.end() ? found->second : Elf64_Shdr{};
  }

  std::size_t symbol_count() const { return symbols_.size() / sizeof(Elf64_Sym); }
  Elf64_Sym symbol(std::size_t index) const { return read<Elf64_Sym>(symbols_, index); }
  std::string_view name(std::size_t index) const {
    return text_at(symbol_names_, symbol(index).st_name);
  }

  bool is_linked() const { return header_.e_type != ET_REL; }

  std::int32_t architecture() const {
    return static_cast<std::int32_t>(
        header_.e_flags >> (header_.e_ident[EI_ABIVERSION] >= 8 ? 8 : 0) & 0xff);
  }

  std::map<std::string_view, Elf64_Shdr> sections;
  std::size_t size = sizeof(Elf64_Ehdr);

 private:
  Elf64_Shdr section(std::size_t index) const {
    return read<Elf64_Shdr>(slice(bytes_, header_.e_shoff), index);
  }

  std::string_view bytes_;
  Elf64_Ehdr header_;
  std::string_view symbols_;
  std::string_view symbol_names_;
};

std::uint32_t word(std::string_view words, std::size_t index) {
  return read<std::uint32_t>(words, index);
}

std::map<std::string_view, KernelNeeds> needs_in(const Cubin& cubin) {
  std::map<std::string_view, KernelNeeds> needs;
  for_each_attribute(cubin.contents(cubin.named(".nv.info")), least_stack_size,
                     [&](std::string_view words) {
                       const std::uint32_t bytes = word(words, 1);
                       if (bytes == 0) return;
                       KernelNeeds& kernel = needs[cubin.name(word(words, 0))];
                       kernel.calls_functions = bytes == unbounded_stack;
                       if (bytes != unbounded_stack) kernel.stack_bytes = bytes;
                     });
  for (const auto& section : cubin.sections) {
    const std::string_view name = section.first;
    if (!name.starts_with(kernel_info)) continue;
    for_each_attribute(cubin.contents(section.second), external_symbols,
                       [&](std::string_view words) {
                         for (std::size_t index = 0; index < words.size() / 4; ++index) {
                           if (cubin.name(word(words, index)) == "malloc")
                             needs[name.substr(kernel_info.size())].uses_heap = true;
                         }
                       });
  }
  // A kernel's own copy of a C++ function is named $KERNEL$FUNCTION.
  for (std::size_t index = 0; index < cubin.symbol_count(); ++index) {
    const std::string_view name = cubin.name(index);
    const std::size_t callee = name.starts_with('$') ? name.find("$_Z", 1) : name.npos;
    if (callee != name.npos) needs[name.substr(1, callee - 1)].calls_functions = true;
  }
  return needs;
}

void add_own_sections(const Cubin& cubin, CubinKernel& one) {
  CompiledKernel& kernel = one.kernel;
  std::size_t shared = cubin.named(".nv.shared." + kernel.symbol).sh_size;
  if (kernel.architecture >= 90 && cubin.is_linked())
    shared -= std::min(shared, reserved_shared_bytes);
  kernel.shared_bytes = static_cast<std::int32_t>(std::min<std::size_t>(shared, INT32_MAX));

  const std::string_view info =
      cubin.contents(cubin.named(std::string(kernel_info) + kernel.symbol));
  for (const std::uint8_t bound : {most_threads, required_threads}) {
    for_each_attribute(info, bound, [&](std::string_view words) {
      kernel.bounded_block = static_cast<std::int32_t>(
          std::min(1024U, word(words, 0) * word(words, 1) * word(words, 2)));
    });
  }
  for_each_attribute(info, annotations, [&](std::string_view words) {
    for (std::size_t at = 0; word(words, at) == spill_annotation; at += 2)
      one.spills.insert(word(words, at + 1));
  });
}

}  // namespace

bool is_cubin(std::string_view bytes) {
  return bytes.starts_with(ELFMAG) && read<Elf64_Ehdr>(bytes).e_machine == EM_CUDA;
}

std::size_t cubin_size(std::string_view bytes) {
  return Cubin(bytes).size;
}

std::map<std::string_view, KernelNeeds> kernel_needs(std::string_view cubin) {
  return needs_in(Cubin(cubin));
}

std::vector<CubinKernel> kernels_in(std::string_view bytes) {
  const Cubin cubin(bytes);
  std::map<std::string_view, KernelNeeds> needs = needs_in(cubin);
  const auto by_symbol = [&](std::uint8_t attribute) {
    std::map<std::size_t, std::uint32_t> values;
    for_each_attribute(cubin.contents(cubin.named(".nv.info")), attribute,
                       [&](std::string_view words) { values[word(words, 0)] = word(words, 1); });
    return values;
  };
  auto registers = by_symbol(register_count);
  auto frames = by_symbol(frame_size);
  std::vector<CubinKernel> kernels;
  for (std::size_t index = 0; index < cubin.symbol_count(); ++index) {
    const Elf64_Sym symbol = cubin.symbol(index);
    if (ELF64_ST_TYPE(symbol.st_info) != STT_FUNC || (symbol.st_other & is_kernel_flag) == 0 ||
        symbol.st_shndx == SHN_UNDEF)
      continue;
    CubinKernel& one = kernels.emplace_back();
    static_cast<KernelNeeds&>(one.kernel) = needs[cubin.name(index)];
    one.symbol_index = index;
    // Until it is linked, only its own frame is known.
    one.kernel.stack_bytes = std::max(one.kernel.stack_bytes, frames[index]);
    one.kernel.is_debug_build = cubin.named(".nv_debug_info_reg_sass").sh_size > 0;
    one.kernel.symbol = cubin.name(index);
    one.kernel.architecture = cubin.architecture();
    one.kernel.registers = static_cast<std::int32_t>(registers[index] & 0xffff);
    add_own_sections(cubin, one);
  }
  return kernels;
}

}  // namespace warpwise
