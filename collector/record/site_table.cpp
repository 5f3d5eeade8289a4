#include "collector/record/site_table.hpp"

#include <boost/algorithm/string/trim.hpp>
#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <ranges>
#include <utility>

#include "collector/binary/library_code.hpp"
#include "collector/binary/names.hpp"

namespace warpwise {
namespace fs = std::filesystem;
namespace {

constexpr std::size_t most_callers = 12;
constexpr std::size_t longest_quote = 200;

std::string_view base_name(std::string_view path) {
  return path.substr(path.rfind('/') + 1);
}

std::string readable(std::string_view symbol) {
  return function_name(demangle(symbol));
}

std::string read_line(const std::string& path, int number) {
  std::error_code ignored;
  if (!fs::is_regular_file(path, ignored)) return {};
  std::ifstream file(path);
  std::string line;
  while (number > 0 && std::getline(file, line)) --number;
  if (number > 0) return {};
  if (line.starts_with("\xef\xbb\xbf")) line.erase(0, 3);
  return boost::algorithm::trim_copy(line).substr(0, longest_quote);
}

}  // namespace

ModuleSymbols& SiteTable::symbols_of(std::string_view module) {
  const auto known = modules_.find(module);
  if (known != modules_.end()) return known->second;
  return modules_.try_emplace(std::string(module), module).first->second;
}

const std::vector<SourceFrame>& SiteTable::frames_at(const NativeFrame& frame) {
  ModuleSymbols& symbols = symbols_of(frame.module);
  std::vector<SourceFrame>& frames = frames_[{&symbols, frame.address}];
  if (!frames.empty()) return frames;
  if (is_library_module(frame.module)) {
    frames.push_back({symbols.symbol_at(frame.address), {}, 0});
  } else {
    frames = symbols.frames_at(frame.address);
  }
  return frames;
}

bool SiteTable::is_launch_stub(const SourceFrame& frame, std::string_view callee) const {
  if (kernel_signatures_.contains(demangle(frame.symbol))) return true;
  // An inlined stub has only a plain name, which its callee repeats: __device_stub__Z4stepPf.
  const std::size_t marker = callee.find("__device_stub_");
  if (marker == std::string_view::npos) return false;
  const std::string qualified = readable(frame.symbol);
  const std::string name = qualified.substr(qualified.rfind(':') + 1);
  return callee.find(fmt::format("{}{}", name.size(), name), marker) != std::string_view::npos ||
         callee.find("__device_stub_" + name, marker) != std::string_view::npos;
}

SiteTable::UserCode SiteTable::find_user_code(std::span<const NativeFrame> stack) {
  UserCode code;
  const NativeFrame* library_entry = nullptr;
  const NativeFrame* nameless = nullptr;
  std::string_view callee;
  for (const NativeFrame& native : stack) {
    if (native.module.empty() || code.places.size() >= most_callers) continue;
    if (is_library_module(native.module)) {
      if (code.places.empty()) library_entry = &native;
      continue;
    }
    // Libraries are only opened for the one frame that the user's code called.
    if (const NativeFrame* entry = std::exchange(library_entry, nullptr)) {
      code.via = frames_at(*entry).front().symbol;
    }
    for (const SourceFrame& frame : frames_at(native)) {
      if (frame.symbol.empty() && frame.file.empty()) {
        if (nameless == nullptr) nameless = &native;
      } else if (is_launch_stub(frame, callee)) {
        if (code.places.empty()) code.via.clear();
      } else if (!is_library_function(readable(frame.symbol), frame.file)) {
        code.places.push_back({{readable(frame.symbol), frame.file, frame.line}, native.module});
      } else if (code.places.empty()) {
        code.via = frame.symbol;
      }
      callee = frame.symbol;
    }
  }
  code.via = readable(code.via);
  if (code.places.empty() || is_cuda_plumbing(code.via)) code.via.clear();
  if (code.places.empty() && nameless != nullptr) {
    code.places.push_back({{fmt::format("{:#x}", nameless->address), {}, 0}, nameless->module});
  }
  return code;
}

// The outermost operator is the one that the script called; the others implement it.
std::string SiteTable::pytorch_operator(std::span<const NativeFrame> stack) {
  std::string outermost;
  for (const NativeFrame& frame : stack) {
    if (!base_name(frame.module).starts_with("libtorch_cpu")) continue;
    std::string name = aten_operator(readable(frames_at(frame).front().symbol));
    if (!name.empty()) outermost = std::move(name);
  }
  return outermost;
}

Id<Site> SiteTable::intern(std::span<const NativeFrame> stack,
                           std::span<const SourceFrame> script) {
  auto [places, via] = find_user_code(stack);
  if (places.empty()) via = pytorch_operator(stack);
  for (const SourceFrame& line : script | std::views::take(most_callers))
    places.push_back({line, {}});
  if (places.empty()) return via.empty() ? Id<Site>() : add({}, {}, via);

  Id<Site> site;
  for (std::size_t i = places.size(); i-- > 0;) site = add(site, places[i], i == 0 ? via : "");
  quote(site, places.front().frame);
  return site;
}

Id<Site> SiteTable::intern_lines(std::span<const SourceFrame> lines) {
  Id<Site> site;
  for (std::size_t i = lines.size(); i-- > 0;) {
    const std::uint32_t known = trace_.all<Site>().total();
    site = add(site, {lines[i], {}}, {});
    if (site.value > known) quote(site, lines[i]);
  }
  return site;
}

Id<Site> SiteTable::add(Id<Site> caller, const Place& place, std::string_view via) {
  const auto path = [&](std::string_view full) {
    return strings_.intern(bare_paths_ ? base_name(full) : full);
  };
  const Site site{caller,
                  strings_.intern(place.frame.symbol),
                  path(place.frame.file),
                  place.frame.line,
                  path(place.module),
                  strings_.intern(via),
                  {}};
  Id<Site>& id = sites_[{caller.value, site.function.value, site.file.value,
                         static_cast<std::uint32_t>(site.line), site.module.value, site.via.value}];
  if (!id) id = trace_.add(site);
  return id;
}

void SiteTable::quote(Id<Site> site, const SourceFrame& frame) {
  if (!trace_[site].source && frame.line > 0) {
    trace_[site].source = strings_.intern(read_line(frame.file, frame.line));
  }
}

}  // namespace warpwise
