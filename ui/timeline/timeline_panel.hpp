#pragma once

#include <QWidget>

#include "ui/base/document.hpp"
#include "ui/timeline/timeline_view.hpp"

class QLabel;
class QLineEdit;
class QToolButton;

namespace warpwise::ui {

// The document's timeline, with its search, its history and its overview.
class TimelinePanel : public QWidget {
 public:
  explicit TimelinePanel(Document& document);

  TimelineView& view() { return *view_; }
  void show_evidence(const Finding& finding);

  // Goes to the first match once there is one.
  void find(const QString& text);
  void focus_search();

 private:
  void show_recording();
  void show_analysis();
  void start_search();
  void show_matches(std::shared_ptr<const Track> matches);
  void go_to_match(int direction);

  Document& document_;
  TimelineView* view_ = new TimelineView;
  QLineEdit* search_;
  QLabel* match_count_;
  QLabel* evidence_key_;
  QToolButton* path_button_;
  Job searching_;
  std::shared_ptr<const Track> matches_;
  std::optional<std::size_t> match_;
  bool awaits_match_ = false;
  bool is_untouched_ = false;  // Still as it was opened.
};

}  // namespace warpwise::ui
