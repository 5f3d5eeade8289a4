#include "analysis/model/scope.hpp"
#include "app/commands.hpp"
#include "collector/store/reader.hpp"

namespace warpwise {

void Inputs::for_each_scope(const std::function<void(const Scope&)>& visit) const {
  for (const std::filesystem::path& file : files) {
    const Trace trace = read_trace(file);
    visit(range ? Scope::of_range(trace, *range) : Scope(trace));
  }
}

}  // namespace warpwise
