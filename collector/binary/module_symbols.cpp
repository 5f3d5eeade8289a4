#include "collector/binary/module_symbols.hpp"

#include <dwarf.h>
#include <elfutils/libdwfl.h>

#include <algorithm>
#include <map>
#include <optional>

namespace warpwise {
namespace fs = std::filesystem;
namespace {

// libdw searches its symbols and scopes from the start for each address; a large library has a
// million of them.
template <class Value>
class AddressIndex {
 public:
  void add(std::uint64_t low, std::uint64_t high, Value value) {
    // The linker moves the code that it discards to address 0.
    if (low != 0 && low < high) entries_.push_back({low, high, value});
  }

  void sort() { std::ranges::sort(entries_, {}, &Entry::low); }

  std::optional<Value> find(std::uint64_t address) const {
    auto entry = std::ranges::upper_bound(entries_, address, {}, &Entry::low);
    if (entry == entries_.begin() || address >= (--entry)->high) return {};
    return entry->value;
  }

 private:
  struct Entry {
    std::uint64_t low;
    std::uint64_t high;
    Value value;
  };
  std::vector<Entry> entries_;
};

void add_ranges(AddressIndex<Dwarf_Die>& index, Dwarf_Die die) {
  Dwarf_Addr base = 0;
  Dwarf_Addr low = 0;
  Dwarf_Addr high = 0;
  for (std::ptrdiff_t at = 0; (at = dwarf_ranges(&die, at, &base, &low, &high)) > 0;) {
    index.add(low, high, die);
  }
}

template <class Visit>
void for_each_child(Dwarf_Die parent, Visit visit) {
  Dwarf_Die child;
  for (int end = dwarf_child(&parent, &child); end == 0; end = dwarf_siblingof(&child, &child)) {
    visit(child);
  }
}

// Lambdas and Fortran's contained procedures lie inside functions that do not hold their code.
void add_functions(AddressIndex<Dwarf_Die>& index, Dwarf_Die parent) {
  for_each_child(parent, [&](Dwarf_Die child) {
    if (dwarf_tag(&child) == DW_TAG_subprogram) add_ranges(index, child);
    add_functions(index, child);
  });
}

void add_inlined(std::vector<Dwarf_Die>& chain, Dwarf_Die scope, std::uint64_t address) {
  for_each_child(scope, [&](Dwarf_Die child) {
    if (dwarf_haspc(&child, address) != 1) return;
    if (dwarf_tag(&child) == DW_TAG_inlined_subroutine) chain.push_back(child);
    add_inlined(chain, child, address);
  });
}

std::string text_attribute(Dwarf_Die die, unsigned name) {
  Dwarf_Attribute attribute;
  const char* text = dwarf_formstring(dwarf_attr_integrate(&die, name, &attribute));
  return text != nullptr ? text : "";
}

Dwarf_Word number_attribute(Dwarf_Die die, unsigned name) {
  Dwarf_Attribute attribute;
  Dwarf_Word number = 0;
  dwarf_formudata(dwarf_attr(&die, name, &attribute), &number);
  return number;
}

std::string symbol_of(Dwarf_Die function) {
  // Fortran's linkage names, such as MAIN__, say less than its plain ones.
  std::string mangled = text_attribute(function, DW_AT_linkage_name);
  return mangled.starts_with("_Z") ? mangled : text_attribute(function, DW_AT_name);
}

std::string source_path(Dwarf_Die unit, const char* file) {
  if (file == nullptr) return {};
  const fs::path joined = fs::path(text_attribute(unit, DW_AT_comp_dir)) / file;
  std::error_code ignored;
  return (fs::exists(joined, ignored) ? joined : fs::path(file)).lexically_normal();
}

}  // namespace

struct ModuleSymbols::State {
  const AddressIndex<const char*>& symbols() {
    if (!symbol_index) {
      symbol_index.emplace();
      for (int i = 1, count = dwfl_module_getsymtab(module); i < count; ++i) {
        GElf_Sym symbol;
        GElf_Addr address = 0;
        const char* name =
            dwfl_module_getsym_info(module, i, &symbol, &address, nullptr, nullptr, nullptr);
        if (name != nullptr && GELF_ST_TYPE(symbol.st_info) == STT_FUNC) {
          symbol_index->add(address, address + symbol.st_size, name);
        }
      }
      symbol_index->sort();
    }
    return *symbol_index;
  }

  // Not through .debug_aranges, which Clang does not write.
  const AddressIndex<Dwarf_Die>& units() {
    if (!unit_index) {
      unit_index.emplace();
      Dwarf_Addr bias = 0;
      for (Dwarf_Die* unit = nullptr;
           (unit = dwfl_module_nextcu(module, unit, &bias)) != nullptr;) {
        add_ranges(*unit_index, *unit);
      }
      unit_index->sort();
    }
    return *unit_index;
  }

  const AddressIndex<Dwarf_Die>& functions(Dwarf_Die unit) {
    const auto [entry, added] = function_indexes.try_emplace(dwarf_dieoffset(&unit));
    if (added) {
      add_functions(entry->second, unit);
      entry->second.sort();
    }
    return entry->second;
  }

  std::unique_ptr<Dwfl, void (*)(Dwfl*)> session{nullptr, dwfl_end};
  Dwfl_Module* module = nullptr;
  std::optional<AddressIndex<const char*>> symbol_index;
  std::optional<AddressIndex<Dwarf_Die>> unit_index;
  std::map<Dwarf_Off, AddressIndex<Dwarf_Die>> function_indexes;
};

ModuleSymbols::ModuleSymbols(const fs::path& path) : state_(std::make_unique<State>()) {
  // The standard search for debug files would ask a debuginfod server.
  static const Dwfl_Callbacks callbacks{nullptr, dwfl_build_id_find_debuginfo, nullptr, nullptr};
  state_->session.reset(dwfl_begin(&callbacks));
  state_->module = dwfl_report_elf(state_->session.get(), "", path.c_str(), -1, 0, true);
  dwfl_report_end(state_->session.get(), nullptr, nullptr);
}

ModuleSymbols::~ModuleSymbols() = default;

std::string ModuleSymbols::symbol_at(std::uint64_t address) {
  return state_->symbols().find(address).value_or("");
}

std::vector<SourceFrame> ModuleSymbols::frames_at(std::uint64_t address) {
  std::vector<SourceFrame> frames{{symbol_at(address), {}, 0}};
  std::optional<Dwarf_Die> unit = state_->units().find(address);
  if (!unit) return frames;
  if (Dwarf_Line* line = dwarf_getsrc_die(&*unit, address)) {
    frames[0].file = source_path(*unit, dwarf_linesrc(line, nullptr, nullptr));
    dwarf_lineno(line, &frames[0].line);
  }
  const std::optional<Dwarf_Die> function = state_->functions(*unit).find(address);
  Dwarf_Files* files = nullptr;
  if (!function || dwarf_getsrcfiles(&*unit, &files, nullptr) != 0) return frames;

  // Functions local to a file have no linkage name, but the symbol table has their full one.
  const std::string outermost =
      frames[0].symbol.starts_with("_Z") ? frames[0].symbol : symbol_of(*function);
  std::vector<Dwarf_Die> inlined;
  add_inlined(inlined, *function, address);
  std::ranges::reverse(inlined);
  for (const Dwarf_Die& call : inlined) {
    frames.back().symbol = symbol_of(call);
    const char* file =
        dwarf_filesrc(files, number_attribute(call, DW_AT_call_file), nullptr, nullptr);
    frames.push_back(
        {{}, source_path(*unit, file), static_cast<int>(number_attribute(call, DW_AT_call_line))});
  }
  frames.back().symbol = outermost;
  return frames;
}

}  // namespace warpwise
