#pragma once

#include <functional>

#include "analysis/experiment/outcome.hpp"
#include "tests/support/programs.hpp"

namespace warpwise::test {

// `warpwise try` on a variant file, in a folder that `prepare` may fill, and what came of it.
struct Tried {
  explicit Tried(const std::string& variant_file, const Command& arguments = {},
                 const Environment& environment = {},
                 const std::function<void(const Sandbox&)>& prepare = {});

  const VariantOutcome& operator[](const std::string& name) const;

  Sandbox sandbox;
  std::filesystem::path file = sandbox / "tried.warpwise";
  Finished finished;
  Outcome outcome;
};

}  // namespace warpwise::test
