#pragma once

#include <string>
#include <vector>

#include "analysis/model/place.hpp"

namespace warpwise {

struct Remedy {
  std::string language;
  std::string text;
  std::string before;
  std::string after;
};

struct BlamedPlace {
  std::string what;  // What happens there: "5,000 launches of jacobi".
  Place place;
};

// What makes a fix from outside permanent.
struct SourceEdit {
  Remedy remedy;
  std::vector<BlamedPlace> places;
  std::string condition;  // What must hold for it to be safe.
};

}  // namespace warpwise
