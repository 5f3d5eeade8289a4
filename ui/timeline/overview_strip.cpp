#include "ui/timeline/overview_strip.hpp"

#include <QMouseEvent>

#include "analysis/model/units.hpp"
#include "ui/base/text.hpp"
#include "ui/base/theme.hpp"
#include "ui/timeline/lane_painter.hpp"

namespace warpwise::ui {

OverviewStrip::OverviewStrip(TimelineView& view) : view_(view) {
  setFixedHeight(32);
  setAccessibleName("Overview of the whole run");
  connect(&view, &TimelineView::visible_changed, this, [this] { update(); });
  connect(&view, &TimelineView::choice_changed, this, [this] { update(); });
}

Scale OverviewStrip::scale() const {
  return {view_.limits(), view_.scene().scale.left, view_.scene().scale.width};
}

void OverviewStrip::paintEvent(QPaintEvent*) {
  QPainter painter(this);
  painter.fillRect(rect(), theme().stripe);
  const Tracks* tracks = view_.scene().tracks;
  if (tracks == nullptr || tracks->all().empty()) return;
  const Scale whole = scale();
  painter.setPen(theme().faint);
  painter.drawText(QRect(8, 0, whole.left, height()), Qt::AlignVCenter,
                   qt(format_time(whole.time.length()) + " in all"));
  for (const Track& track : tracks->all()) {
    if (track.kind == Track::gpu)
      paint_busy_share(painter, whole, track.lanes.front(),
                       {whole.left, 4, whole.width, height() - 8},
                       mixed(theme().faint, theme().stripe, 0.6));
  }
  const int left = qRound(whole.x_of(view_.visible().start));
  QColor shade = theme().accent;
  painter.setPen(shade);
  shade.setAlpha(40);
  painter.setBrush(shade);
  painter.drawRect(left, 1, std::max(2, qRound(whole.x_of(view_.visible().end)) - left - 1),
                   height() - 3);
}

void OverviewStrip::mouseMoveEvent(QMouseEvent* event) {
  const Nanos length = view_.visible().length();
  const Nanos start = scale().time_at(event->position().x()) - length / 2;
  view_.set_visible({start, start + length});
}

}  // namespace warpwise::ui
