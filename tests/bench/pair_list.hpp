// An entry of a list in tests/bench/pairs: a program in a slow and a fixed form.
#pragma once

#include <toml++/toml.h>

#include <iterator>
#include <sstream>

#include "tests/support/programs.hpp"

namespace warpwise::test {

struct Pair {
  std::string name;
  const toml::table& table;

  std::string text(const char* key, const std::string& otherwise = {}) const {
    return table[key].value_or(otherwise);
  }

  Command words(const char* key, const std::string& otherwise = {}) const {
    std::istringstream stream(text(key, otherwise));
    return {std::istream_iterator<std::string>(stream), {}};
  }

  Command command() const {
    Command command = words("command");
    std::string& program = command.front();
    if (program.ends_with(".py")) {
      program = source("tests/bench/pairs/" + program);
      command.insert(command.begin(), "python3");
    } else {
      const std::filesystem::path workload = built("libexec/warpwise/" + program);
      program = std::filesystem::exists(workload) ? workload : built("tests/" + program);
    }
    return command;
  }
};

}  // namespace warpwise::test
