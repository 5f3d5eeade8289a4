#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>

namespace warpwise {

// The lines that every run of a variant has printed, in any order and without their timings.
class PrintedLines {
 public:
  // Of a longer output, only the end counts.
  static constexpr std::size_t most_bytes = 4 << 20;

  void add_run(std::string_view output);

  // What these runs print that some run of `other` did not, in a sentence; nothing if they agree.
  std::optional<std::string> difference_in(const PrintedLines& other) const;

 private:
  struct Line {
    std::size_t first_place = 0;
    std::size_t count = 0;
  };

  std::optional<std::unordered_map<std::string, Line>> lines_;
  std::size_t least_lines_ = SIZE_MAX;
  std::size_t most_lines_ = 0;
};

// With each number that the words around it mark as a time or a rate replaced by '#'.
std::string without_timings(std::string_view line);

}  // namespace warpwise
