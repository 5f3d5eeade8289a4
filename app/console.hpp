#pragma once

#include <cstdio>
#include <string_view>

#include "analysis/report/terminal.hpp"

namespace warpwise {

// As wide as the terminal behind the stream, and in colour if there is one and NO_COLOR is unset.
Page page_for(std::FILE* stream, std::size_t widest = 100);

// Throws if the text cannot be written.
void print(std::FILE* stream, std::string_view text);

// One line on standard error.
void tell(std::string_view message);

// Replaces the line of progress, if standard error is a terminal. An empty one clears it.
void show_progress(const std::string& line);

// From now on, both of those print one JSON object a line, for a program to read.
void use_json_progress();

}  // namespace warpwise
