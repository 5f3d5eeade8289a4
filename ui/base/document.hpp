#pragma once

#include <QObject>

#include "analysis/experiment/analysis.hpp"
#include "analysis/timeline/causes.hpp"
#include "ui/base/job.hpp"

namespace warpwise::ui {

// A trace with what drawing it needs. Jobs share it, so it never changes.
struct Recording {
  explicit Recording(Subject chosen);
  Recording(const Recording&) = delete;

  Subject subject;
  Trace trace;
  Tracks tracks{trace};
  std::vector<std::string> range_names;  // Those with the most time first.
};

// The file that the window shows, and the part of it that is analysed.
class Document : public QObject {
  Q_OBJECT

 public:
  void open(const QString& reference);
  void set_focus(Focus focus);
  void cancel();

  const std::shared_ptr<const Recording>& recording() const { return recording_; }
  const std::shared_ptr<const Analysis>& analysis() const { return analysis_; }
  const std::shared_ptr<const Causes>& causes() const { return causes_; }
  const Focus& focus() const { return focus_; }
  bool is_opening() const { return opening_.is_running(); }
  bool is_analysing() const { return analysing_.is_running(); }

 signals:
  void opened();
  void analysis_changed();
  void causes_changed();
  void activity_changed();
  void failed(const QString& what, const QString& cause);

 private:
  Job::Failed failure(const QString& what);

  std::shared_ptr<const Recording> recording_;
  std::shared_ptr<const Analysis> analysis_;
  std::shared_ptr<const Causes> causes_;
  Focus focus_;
  Job opening_;
  Job analysing_;
  Job finding_causes_;
};

}  // namespace warpwise::ui
