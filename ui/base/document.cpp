#include "ui/base/document.hpp"

#include "analysis/model/ranking.hpp"
#include "collector/import/open_trace.hpp"

namespace warpwise::ui {
namespace {

constexpr std::size_t most_range_names = 200;

}  // namespace

Recording::Recording(Subject chosen) : subject(std::move(chosen)), trace(subject.read_to_show()) {
  std::map<Id<String>, Nanos> times;
  for (const Range& range : trace.all<Range>()) {
    if (range.kind != RangeKind::mark && range.name && trace.text(range.domain) != "PyTorch")
      times[range.name] += range.duration;
  }
  for (const auto& [name, time] : heaviest(times, most_range_names))
    range_names.emplace_back(trace.text(name));
}

Job::Failed Document::failure(const QString& what) {
  return [this, what](const QString& cause) {
    emit analysis_changed();
    emit activity_changed();
    emit failed(what, cause);
  };
}

void Document::open(const QString& reference) {
  opening_.start(
      [name = reference.toStdString()] {
        return std::make_shared<const Recording>(Subject(name, open_trace));
      },
      [this](const auto& loaded) {
        // Views point into the old one until they have heard.
        const auto old = std::exchange(recording_, *loaded);
        analysis_.reset();
        focus_ = {recording_->subject.timed_range(), {}, focus_.language};
        emit opened();
        set_focus(focus_);
      },
      failure("The file could not be opened."));
  emit activity_changed();
}

void Document::set_focus(Focus focus) {
  focus_ = std::move(focus);
  analysis_.reset();
  const auto old = std::exchange(causes_, nullptr);
  analysing_.cancel();
  finding_causes_.cancel();
  const auto show = [this](const std::shared_ptr<const Analysis>& analysis) {
    analysis_ = analysis;
    finding_causes_.start(
        [recording = recording_, chosen = focus_] {
          return Causes(scope_of(recording->subject, recording->trace, chosen));
        },
        [this](const std::shared_ptr<const Causes>& causes) {
          causes_ = causes;
          emit causes_changed();
        },
        failure("The critical path could not be found."));
    emit analysis_changed();
    emit activity_changed();
  };
  analysing_.start(
      [recording = recording_, chosen = focus_] {
        return analyse(recording->subject, chosen, &recording->trace);
      },
      show, failure("The trace could not be analysed."));
  emit causes_changed();
  emit analysis_changed();
  emit activity_changed();
}

void Document::cancel() {
  const bool was_analysing = is_analysing();
  opening_.cancel();
  analysing_.cancel();
  if (was_analysing) emit analysis_changed();
  emit activity_changed();
}

}  // namespace warpwise::ui
