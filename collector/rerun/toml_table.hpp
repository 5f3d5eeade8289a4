// Typed access to a TOML table, where every mistake names its line.
#pragma once

#include <toml++/toml.h>

#include <initializer_list>
#include <optional>
#include <string>
#include <vector>

namespace warpwise {

[[noreturn]] void reject(const toml::source_region& place, const std::string& why);

// A string, or a number or boolean as a command line would have it.
std::string word_of(const toml::node& node);

// A single value stands for a list of one.
std::vector<const toml::node*> items_of(const toml::node* node);

class TomlTable {
 public:
  // Refuses any key that is not listed, since a misspelt one would silently change the experiment.
  TomlTable(const toml::node& node, std::initializer_list<std::string_view> keys);

  const toml::node* find(std::string_view key) const { return table_->get(key); }

  // Of the key, or else of the table.
  const toml::source_region& place(std::string_view key) const;

  std::string text(std::string_view key) const;
  std::vector<std::string> words(std::string_view key) const;
  std::optional<double> number(std::string_view key, double least, double most) const;
  bool flag(std::string_view key) const;

  // The entries of a table whose keys are the user's own, in the order of the file.
  std::vector<std::pair<std::string, const toml::node*>> entries(std::string_view key) const;

 private:
  const toml::table* table_;
};

}  // namespace warpwise
