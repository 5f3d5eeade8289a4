#pragma once

#include <string>
#include <vector>

#include "collector/store/trace.hpp"

namespace warpwise {

struct Location {
  std::string function;
  std::string file;
  int line = 0;
  std::string module;
};

// A site as findings show it, no longer tied to its trace.
struct Place {
  Location location;
  std::string via;
  std::string source;
  std::vector<Location> callers;  // Innermost first.
};

Place place_of(const Trace& trace, Id<Site> site);

// A line that an interpreter named belongs to no module.
inline bool is_script(const Site& site) {
  return site.file && !site.module;
}

// Whether a library or an interpreter made the call for the user's code.
inline bool is_indirect(const Trace& trace, Id<Site> site) {
  return site && (trace[site].via || is_script(trace[site]));
}

// "solver.cu:88"; empty without a line.
std::string file_and_line(const Location& location);

// "solver.cu:88 in step", or as much of that as is known; empty if nothing is.
std::string describe(const Location& location);
std::string describe(const Place& place);

}  // namespace warpwise
