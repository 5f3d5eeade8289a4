#pragma once

#include <functional>
#include <initializer_list>
#include <set>
#include <string>

#include "collector/store/database.hpp"

namespace warpwise {

// Another tool's database, in which any table or column may be absent.
class ForeignTables {
 public:
  explicit ForeignTables(const std::filesystem::path& path);

  bool has(const std::string& table) const { return tables_.contains(table); }

  // An absent column reads as NULL. A damaged table gives the rows before the damage.
  void for_each_row(const std::string& table, std::initializer_list<std::string_view> columns,
                    const std::function<void(const Statement&)>& visit);

  const std::set<std::string>& damaged() const { return damaged_; }

  void note_damage(const std::string& table) { damaged_.insert(table); }

 private:
  Database database_;
  std::set<std::string> tables_;
  std::set<std::string> damaged_;
};

}  // namespace warpwise
