#pragma once

#include <map>
#include <tuple>
#include <vector>

#include "collector/store/string_pool.hpp"

namespace warpwise {

// Gives imported calls their sites from what was open around them: a script's function or an
// OpenACC region as the place, and the outermost PyTorch operator as `via`.
class CallPlaces {
 public:
  CallPlaces(Trace& trace, StringPool& strings) : trace_(trace), strings_(strings) {}

  Id<Site> intern(const Site& site);
  void add_frame(Nanos start, Nanos duration, Id<Thread> thread, Id<Site> site);

  // Calls must be in order of time.
  void place_calls();

 private:
  struct Enclosure {
    Nanos start;
    Nanos end;
    Id<Thread> thread;
    std::uint32_t value;  // A site, or an operator's name.
  };
  class Sweep;

  std::vector<Enclosure> operators();

  Trace& trace_;
  StringPool& strings_;
  std::vector<Enclosure> frames_;
  std::map<std::tuple<Id<Site>, Id<String>, Id<String>, std::int32_t, Id<String>, Id<String>>,
           Id<Site>>
      sites_;
};

}  // namespace warpwise
