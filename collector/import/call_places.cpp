#include "collector/import/call_places.hpp"

#include <algorithm>
#include <utility>

namespace warpwise {
namespace {

// As a recording names them: "aten::add", or a backward step by its node.
std::string_view operator_in(std::string_view range) {
  constexpr std::string_view backward = "autograd::engine::evaluate_function: ";
  if (range.starts_with(backward)) return range.substr(backward.size());
  return range.starts_with("aten::") ? range : std::string_view();
}

}  // namespace

// What is open on each thread, as time moves forward.
class CallPlaces::Sweep {
 public:
  Sweep(std::vector<Enclosure> enclosures, std::size_t threads)
      : waiting_(std::move(enclosures)), open_(threads + 1) {
    std::ranges::sort(waiting_, {},
                      [](const Enclosure& one) { return std::pair(one.start, -one.end); });
  }

  // Outermost first.
  const std::vector<const Enclosure*>& around(const Call& call) {
    for (; next_ < waiting_.size() && waiting_[next_].start <= call.start; ++next_) {
      open_at(waiting_[next_].thread, waiting_[next_].start).push_back(&waiting_[next_]);
    }
    return open_at(call.thread, call.start);
  }

 private:
  std::vector<const Enclosure*>& open_at(Id<Thread> thread, Nanos time) {
    std::vector<const Enclosure*>& open = open_[thread.value];
    while (!open.empty() && open.back()->end <= time) open.pop_back();
    return open;
  }

  std::vector<Enclosure> waiting_;
  std::size_t next_ = 0;
  std::vector<std::vector<const Enclosure*>> open_;
};

Id<Site> CallPlaces::intern(const Site& site) {
  Id<Site>& id = sites_[{site.caller, site.function, site.file, site.line, site.module, site.via}];
  if (!id) id = trace_.add(site);
  return id;
}

void CallPlaces::add_frame(Nanos start, Nanos duration, Id<Thread> thread, Id<Site> site) {
  frames_.push_back({start, start + duration, thread, site.value});
}

std::vector<CallPlaces::Enclosure> CallPlaces::operators() {
  std::vector<Id<String>> by_name(trace_.all<String>().size() + 1);
  for (std::uint32_t name = 1; name < by_name.size(); ++name) {
    by_name[name] = strings_.intern(std::string(operator_in(trace_.text({name}))));
  }
  std::vector<Enclosure> found;
  for (const Range& range : trace_.all<Range>()) {
    const Id<String> name = by_name[range.name.value];
    // Most operators lie inside the one before them, and only the outermost matters.
    const bool is_inner = !found.empty() && found.back().thread == range.thread &&
                          found.back().start <= range.start && end_of(range) <= found.back().end;
    if (name && !is_inner) found.push_back({range.start, end_of(range), range.thread, name.value});
  }
  return found;
}

void CallPlaces::place_calls() {
  for (const Range& range : trace_.all<Range>()) {
    if (range.site) add_frame(range.start, range.duration, range.thread, range.site);
  }
  const std::size_t threads = trace_.all<Thread>().size();
  Sweep frame_sweep(std::move(frames_), threads);
  Sweep operator_sweep(operators(), threads);
  for (Call& call : trace_.all<Call>()) {
    const auto& frames = frame_sweep.around(call);
    const auto& open_operators = operator_sweep.around(call);
    if (!frames.empty()) call.site = {frames.back()->value};
    if (open_operators.empty()) continue;
    Site site = frames.empty() ? Site() : trace_[call.site];
    site.via = {open_operators.front()->value};
    call.site = intern(site);
  }
}

}  // namespace warpwise
