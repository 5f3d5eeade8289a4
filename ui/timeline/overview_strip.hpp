#pragma once

#include <QWidget>

#include "ui/timeline/timeline_view.hpp"

namespace warpwise::ui {

// The whole run, with the part that a view shows. Dragging moves that part.
class OverviewStrip : public QWidget {
 public:
  explicit OverviewStrip(TimelineView& view);

 protected:
  void paintEvent(QPaintEvent*) override;
  void mousePressEvent(QMouseEvent* event) override { mouseMoveEvent(event); }
  void mouseMoveEvent(QMouseEvent* event) override;

 private:
  Scale scale() const;

  TimelineView& view_;
};

}  // namespace warpwise::ui
