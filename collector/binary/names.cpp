#include "collector/binary/names.hpp"

#include <boost/algorithm/string/erase.hpp>
#include <boost/algorithm/string/replace.hpp>
#include <boost/core/demangle.hpp>
#include <fmt/format.h>
#include <zlib.h>

#include <algorithm>
#include <cctype>
#include <charconv>

namespace warpwise {
namespace {

using boost::algorithm::erase_all;
using boost::algorithm::replace_all;

std::string without_groups(std::string_view text, char open, char close,
                           std::string_view replacement = {}) {
  std::string kept;
  int depth = 0;
  for (const char c : text) {
    if (c == open && depth++ == 0) kept += replacement;
    if (depth == 0) kept += c;
    if (c == close && depth > 0) --depth;
  }
  return kept;
}

std::string_view without_return_type(std::string_view name) {
  int depth = 0;
  // The type in "operator unsigned long" is part of the name.
  for (std::size_t i = std::min(name.rfind("operator "), name.size()); i-- > 0;) {
    depth += name[i] == '>' ? 1 : name[i] == '<' ? -1 : 0;
    if (name[i] == ' ' && depth == 0) return name.substr(i + 1);
  }
  return name;
}

// Leaves qualified names with their template arguments, and "f::lambda" for any lambda inside f.
std::string without_parameters(std::string_view signature) {
  std::string name(signature);
  erase_all(name, "(anonymous namespace)::");
  erase_all(name, "[abi:cxx11]");
  name = without_groups(without_groups(name, '(', ')'), '{', '}', "lambda");
  erase_all(name, " const");
  replace_all(name, "lambda::operator", "lambda");
  replace_all(name, "operator::lambda", "lambda");
  while (name.contains("lambda::lambda")) replace_all(name, "lambda::lambda", "lambda");
  replace_all(name, " >", ">");
  return std::string(without_return_type(name));
}

// Thrust and CUB put their version and the GPUs' into a namespace that nobody writes.
std::string without_version(std::string name) {
  for (const std::string_view start : {"thrust::THRUST_", "cub::CUB_"}) {
    const std::size_t library = start.find(':');
    if (name.starts_with(start)) name.erase(library, name.find("::", start.size()) - library);
  }
  return name;
}

bool is_name_character(char c) {
  return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_' || (c & 0x80) != 0;
}

std::string without_namespaces(std::string_view name) {
  std::string kept;
  while (!name.empty()) {
    const bool ends_namespace = name.starts_with("::") && !name.starts_with("::lambda") &&
                                !kept.empty() && is_name_character(kept.back());
    if (ends_namespace) {
      while (!kept.empty() && is_name_character(kept.back())) kept.pop_back();
    } else {
      kept += name.front();
    }
    name.remove_prefix(ends_namespace ? 2 : 1);
  }
  return kept;
}

// Takes a qualified name from the front of a symbol, without any part that refers to an earlier
// one.
std::string take_name(std::string_view& symbol) {
  const auto skip_to = [&](std::size_t place) {
    symbol.remove_prefix(std::min(place, symbol.size()));
  };
  skip_to(symbol.find_first_not_of("NK"));
  if (symbol.starts_with('S'))
    skip_to(symbol.find_first_not_of("0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ") + 1);
  std::string name;
  for (std::size_t length = 0;;) {
    const auto [end, error] = std::from_chars(symbol.begin(), symbol.end(), length);
    if (error != std::errc()) return name;
    skip_to(static_cast<std::size_t>(end - symbol.data()));
    name.append(name.empty() ? "" : "::").append(symbol.substr(0, length));
    skip_to(length);
  }
}

std::string outline_of(std::string_view symbol) {
  constexpr std::size_t deepest = 3;
  std::string_view rest = symbol.substr(symbol.starts_with("_ZL") ? 3 : 2);
  std::string outline = take_name(rest);
  if (outline.empty()) return std::string(symbol);
  std::size_t depth = 0;
  for (; depth < deepest && rest.starts_with('I'); ++depth)
    outline += '<' + take_name(rest = rest.substr(1));
  if (depth == 0) return outline;
  return fmt::format("{}{}#{:08x}{}", outline, outline.ends_with('<') ? "" : ", ",
                     crc32_z(0, reinterpret_cast<const Bytef*>(symbol.data()), symbol.size()),
                     std::string(depth, '>'));
}

}  // namespace

std::string demangle(std::string_view symbol, std::size_t longest) {
  std::string text(symbol);
  // The demangler would read a plain name such as "f" or "i" as a type.
  if (!symbol.starts_with("_Z")) return text;
  if (symbol.size() <= longest) text = boost::core::demangle(text.c_str());
  return text != symbol ? text : outline_of(symbol);
}

std::string kernel_name(std::string_view signature) {
  if (signature.find_first_of("(<") == std::string_view::npos) return std::string(signature);
  const std::string name = without_namespaces(without_parameters(signature));
  return name.empty() ? std::string(signature) : name;
}

std::string function_name(std::string_view signature) {
  // GCC names its copies of a function "f() [clone .cold]".
  const std::string name =
      without_version(without_parameters(signature.substr(0, signature.find(" [clone"))));
  // The brackets of operator< and operator-> open no group.
  const std::size_t op = std::min(name.rfind("operator"), name.size());
  return without_groups(name.substr(0, op), '<', '>') + name.substr(op) +
         (name.ends_with("operator") ? "()" : "");
}

std::string aten_operator(std::string_view function) {
  const auto scope_after = [&](std::string_view prefix) {
    function.remove_prefix(prefix.size());
    return function.substr(0, function.find(':'));
  };
  if (const std::string_view forward = "at::_ops::"; function.starts_with(forward)) {
    const std::string_view name = scope_after(forward);
    const auto* overload = std::ranges::adjacent_find(
        name, [](unsigned char a, unsigned char b) { return a == '_' && std::isupper(b) != 0; });
    std::string plain(name.begin(), overload);
    for (const std::string_view lower_case_overload :
         {"_layout", "_dtype", "_device", "_dim", "_int"}) {
      if (plain.ends_with(lower_case_overload))
        plain.resize(plain.size() - lower_case_overload.size());
    }
    return "aten::" + plain;
  }
  if (const std::string_view backward = "torch::autograd::generated::";
      function.starts_with(backward) && function.ends_with("::apply")) {
    return std::string(scope_after(backward));
  }
  return {};
}

}  // namespace warpwise
