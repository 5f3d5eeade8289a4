#pragma once

#include <QTextBrowser>

#include "ui/timeline/timeline_view.hpp"

namespace warpwise::ui {

// The facts about what is chosen in a view, or else how to move in it.
class DetailsView : public QTextBrowser {
 public:
  explicit DetailsView(const TimelineView& view);

  void refresh();

 private:
  const TimelineView& view_;
};

}  // namespace warpwise::ui
