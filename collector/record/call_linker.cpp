#include "collector/record/call_linker.hpp"

namespace warpwise {

void CallLinker::add_call(std::uint32_t correlation, const Call& call) {
  const Id<Call> id = trace_.add(call);
  pages_.try_emplace(correlation / page_size, page_size).first->second[correlation % page_size] =
      id;
  const auto [first, last] = waiting_.equal_range(correlation);
  for (auto effect = first; effect != last; ++effect) {
    std::visit(
        [&](auto& row) {
          row.call = id;
          trace_.add(row);
        },
        effect->second);
  }
  waiting_.erase(first, last);
}

Id<Call> CallLinker::find(std::uint32_t correlation) const {
  const auto page = pages_.find(correlation / page_size);
  return page == pages_.end() ? Id<Call>() : page->second[correlation % page_size];
}

void CallLinker::release_waiting() {
  for (const auto& effect : waiting_) {
    std::visit([&](const auto& row) { trace_.add(row); }, effect.second);
  }
  waiting_.clear();
}

}  // namespace warpwise
