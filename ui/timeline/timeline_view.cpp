#include "ui/timeline/timeline_view.hpp"

#include <QApplication>
#include <QKeyEvent>
#include <QScrollBar>
#include <QToolTip>

#include "ui/base/text.hpp"
#include "ui/timeline/scene_painter.hpp"

namespace warpwise::ui {
namespace {

constexpr int names_width = 190;
constexpr Nanos shortest_view = 200;
constexpr double zoom_step = 1.3;
constexpr double pan_step = 0.1;
constexpr int wheel_notch = 120;

// Threads with more, such as PyTorch's nested operators, start collapsed.
constexpr std::size_t most_open_lanes = 4;

constexpr std::size_t tooltip_rows = 4;

}  // namespace

TimelineView::TimelineView() {
  setFrameShape(QFrame::NoFrame);
  setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOn);
  setFocusPolicy(Qt::StrongFocus);
  setAccessibleName("Timeline");
  viewport()->setAttribute(Qt::WA_OpaquePaintEvent);
  verticalScrollBar()->setSingleStep(Scene::lane_height);
}

void TimelineView::show_tracks(const Tracks* tracks, std::optional<Interval> limits) {
  scene_ = {};
  scene_.tracks = tracks;
  past_.clear(), future_.clear(), drag_.reset();
  if (tracks != nullptr) {
    limits_ = limits.value_or(tracks->extent());
    limits_.end = std::max(limits_.end, limits_.start + shortest_view);
    for (const Track& track : tracks->all()) {
      if (track.lanes.size() > most_open_lanes ||
          (track.kind == Track::projected_ranges && Scene::can_collapse(track)))
        scene_.collapsed.insert(&track);
    }
  }
  verticalScrollBar()->setValue(0);
  lay_out();
  set_visible(limits_);
  emit choice_changed();
}

void TimelineView::change(const std::function<void(Scene&)>& edit) {
  // An overlay may be about to go, so what is chosen in one moves to its own track.
  if (scene_.choice && scene_.choice->spot.track->kind == Track::overlay) {
    const std::optional<Spot> spot = scene_.tracks->find(scene_.choice->spot.event());
    scene_.choice = spot ? std::optional(Choice{*spot}) : std::nullopt;
  }
  edit(scene_);
  lay_out();
  emit choice_changed();
}

void TimelineView::lay_out() {
  scene_.scale.left = names_width;
  scene_.scale.width = std::max(1, viewport()->width() - names_width);
  scene_.height = viewport()->height();
  verticalScrollBar()->setPageStep(scene_.height);
  verticalScrollBar()->setRange(0, std::max(0, scene_.content_height() - scene_.height));
  scene_.scroll = verticalScrollBar()->value();
  viewport()->update();
}

void TimelineView::set_visible(Interval time) {
  const Nanos length = std::clamp(time.length(), shortest_view, limits_.length());
  const Nanos start =
      std::clamp(time.start + (time.length() - length) / 2, limits_.start, limits_.end - length);
  if (start == visible().start && length == visible().length()) return;
  scene_.scale.time = {start, start + length};
  viewport()->update();
  emit visible_changed();
}

void TimelineView::remember() {
  past_.push_back(visible());
  future_.clear();
}

void TimelineView::zoom_to(Interval time) {
  remember();
  is_moving_ = false;
  const Nanos margin = time.length() / 25;
  set_visible({time.start - margin, time.end + margin});
}

void TimelineView::travel(std::vector<Interval>& from, std::vector<Interval>& to) {
  if (from.empty()) return;
  to.push_back(visible());
  is_moving_ = false;
  set_visible(from.back());
  from.pop_back();
}

void TimelineView::zoom_by(double factor, double x) {
  if (!std::exchange(is_moving_, true)) remember();
  const Scale& scale = scene_.scale;
  factor = std::clamp(
      factor, static_cast<double>(shortest_view) / static_cast<double>(visible().length()), 16.0);
  const Nanos start = scale.time_at(x) - scale.nanos_in((x - scale.left) * factor);
  set_visible({start, start + scale.nanos_in(scale.width * factor)});
}

void TimelineView::pan_by(double pixels) {
  if (!std::exchange(is_moving_, true)) remember();
  const Nanos shift = scene_.scale.nanos_in(pixels);
  set_visible({visible().start + shift, visible().end + shift});
}

void TimelineView::choose(std::optional<Choice> choice) {
  scene_.choice = choice;
  if (choice) {
    const Interval time = choice->time();
    if (time.end < visible().start || time.start > visible().end)
      set_visible({time.start - visible().length() / 2, time.start + visible().length() / 2});
    if (const std::optional<Row> row = scene_.row_of(choice->spot.track);
        row && !row->is_pinned && !choice->is_gap) {
      const int above = std::min(0, row->top - scene_.pinned_height());
      verticalScrollBar()->setValue(
          scene_.scroll +
          (above < 0 ? above : std::max(0, row->top + row->height - scene_.height)));
    }
  }
  viewport()->update();
  emit choice_changed();
}

Facts TimelineView::facts_about(const Choice& choice) const {
  return (choice.is_gap ? facts_of_gap : facts_of)(*scene_.tracks, scene_.causes, choice.spot);
}

void TimelineView::select(std::optional<Interval> time) {
  scene_.selection = time;
  viewport()->update();
  emit selection_changed();
}

void TimelineView::toggle(std::set<const Track*> Scene::*set, const Track* track) {
  if (track->kind == Track::overlay) return;
  if ((scene_.*set).erase(track) == 0) (scene_.*set).insert(track);
  lay_out();
}

void TimelineView::click_name(QPoint point) {
  const std::optional<Row> row = scene_.row_at(point.y());
  if (!row) return;
  if (pin_area(scene_, *row).contains(point) && row->track->kind != Track::process) {
    toggle(&Scene::pinned, row->track);
  } else if (Scene::can_collapse(*row->track)) {
    toggle(&Scene::collapsed, row->track);
  }
}

// In a GPU's own row, the steps are its gaps.
void TimelineView::step_along(int direction) {
  if (!scene_.choice) return step_across(1);
  Choice next = *scene_.choice;
  const Lane& lane = next.spot.track->lanes[next.spot.lane];
  do {
    next.spot.place += static_cast<std::size_t>(direction);
    if (next.spot.place >= lane.size() || (next.is_gap && next.spot.place == 0)) return;
  } while (next.is_gap && next.time().length() <= 0);
  choose(next);
}

void TimelineView::step_across(int direction) {
  const Interval around = scene_.choice ? scene_.choice->time() : visible();
  std::vector<Choice> choices;
  std::ptrdiff_t current = -1;
  for (const Row& row : scene_.all_rows()) {
    for (const std::size_t index : row.lanes) {
      const Lane& lane = row.track->lanes[index];
      const bool is_gap = row.track->kind == Track::gpu && lane.size() > 1;
      const auto place = lane.nearest(
          std::clamp(around.start + around.length() / 2, visible().start, visible().end),
          longest_time - 1);
      if (!place) continue;
      if (scene_.choice && scene_.choice->spot.track == row.track &&
          scene_.choice->spot.lane == index)
        current = std::ssize(choices);
      choices.push_back(
          {{row.track, index, std::max<std::size_t>(*place, is_gap ? 1 : 0)}, is_gap});
    }
  }
  if (current + direction >= 0 && current + direction < std::ssize(choices))
    choose(choices[static_cast<std::size_t>(current + direction)]);
}

void TimelineView::paintEvent(QPaintEvent*) {
  QPainter painter(viewport());
  paint_scene(painter, scene_);
}

void TimelineView::resizeEvent(QResizeEvent*) {
  lay_out();
}

void TimelineView::scrollContentsBy(int, int) {
  lay_out();
}

void TimelineView::wheelEvent(QWheelEvent* event) {
  const QPointF notches = QPointF(event->angleDelta()) / wheel_notch;
  if (event->position().x() < names_width) return QAbstractScrollArea::wheelEvent(event);
  if (event->modifiers().testFlag(Qt::ShiftModifier) ||
      std::abs(notches.x()) > std::abs(notches.y())) {
    pan_by(-(notches.x() + notches.y()) * pan_step * scene_.scale.width);
  } else {
    zoom_by(std::pow(zoom_step, -notches.y()), event->position().x());
  }
}

void TimelineView::mousePressEvent(QMouseEvent* event) {
  if (event->button() == Qt::BackButton) return go_back();
  if (event->button() == Qt::ForwardButton) return go_forward();
  if (event->button() != Qt::LeftButton || scene_.tracks == nullptr) return;
  if (event->pos().x() < names_width) return click_name(event->pos());
  drag_ = {
      event->pos(), visible(), scene_.scroll,
      event->modifiers().testFlag(Qt::ShiftModifier) || event->pos().y() < Scene::ruler_height};
}

void TimelineView::mouseMoveEvent(QMouseEvent* event) {
  if (!drag_) return;
  const QPoint moved = event->pos() - drag_->from;
  if (!drag_->has_moved && moved.manhattanLength() < QApplication::startDragDistance() / 2) return;
  if (!std::exchange(drag_->has_moved, true) && !drag_->selects) remember();
  if (drag_->selects) {
    const auto at = [&](int x) {
      return std::clamp(scene_.scale.time_at(x), limits_.start, limits_.end);
    };
    scene_.selection = {at(std::min(drag_->from.x(), event->pos().x())),
                        at(std::max(drag_->from.x(), event->pos().x()))};
    viewport()->update();
  } else {
    const Nanos shift = scene_.scale.nanos_in(-moved.x());
    set_visible({drag_->visible.start + shift, drag_->visible.end + shift});
    verticalScrollBar()->setValue(drag_->scroll - moved.y());
  }
}

void TimelineView::mouseReleaseEvent(QMouseEvent* event) {
  const std::optional<Drag> drag = std::exchange(drag_, {});
  if (!drag) return;
  if (drag->selects) {
    if (scene_.selection)
      select(drag->has_moved && scene_.selection->length() > 0 ? scene_.selection : std::nullopt);
  } else if (!drag->has_moved) {
    choose(scene_.choice_at(event->pos()));
  }
}

void TimelineView::mouseDoubleClickEvent(QMouseEvent* event) {
  if (event->pos().x() < names_width) return click_name(event->pos());
  if (const std::optional<Choice> choice = scene_.choice_at(event->pos())) zoom_to(choice->time());
}

void TimelineView::keyPressEvent(QKeyEvent* event) {
  if (scene_.tracks == nullptr ||
      (event->modifiers() & (Qt::ControlModifier | Qt::AltModifier)) != 0)
    return event->ignore();
  const Scale& scale = scene_.scale;
  const QPoint pointer = viewport()->mapFromGlobal(QCursor::pos());
  const double centre = viewport()->underMouse() && pointer.x() > scale.left
                            ? pointer.x()
                            : scale.left + scale.width / 2.0;
  const std::optional<Choice> choice = scene_.choice;
  switch (event->key()) {
    case Qt::Key_W: return zoom_by(1 / zoom_step, centre);
    case Qt::Key_S: return zoom_by(zoom_step, centre);
    case Qt::Key_A: return pan_by(-pan_step * scale.width);
    case Qt::Key_D: return pan_by(pan_step * scale.width);
    case Qt::Key_Left: return step_along(-1);
    case Qt::Key_Right: return step_along(1);
    case Qt::Key_Up: return step_across(-1);
    case Qt::Key_Down: return step_across(1);
    case Qt::Key_Home: return zoom_to(limits_);
    case Qt::Key_F: return zoom_to(choice ? choice->time() : scene_.selection.value_or(limits_));
    case Qt::Key_M: return select(choice ? choice->time() : visible());
    case Qt::Key_Space: return choice ? toggle(&Scene::collapsed, choice->spot.track) : void();
    case Qt::Key_P: return choice ? toggle(&Scene::pinned, choice->spot.track) : void();
    case Qt::Key_Escape:
      return choice ? choose({}) : scene_.selection ? select({}) : event->ignore();
    default: return QAbstractScrollArea::keyPressEvent(event);
  }
}

bool TimelineView::viewportEvent(QEvent* event) {
  if (event->type() != QEvent::ToolTip) return QAbstractScrollArea::viewportEvent(event);
  const auto& help = static_cast<const QHelpEvent&>(*event);
  QString text;
  if (const std::optional<Choice> choice = scene_.choice_at(help.pos())) {
    const Facts facts = facts_about(*choice);
    text = "<b>" + html(facts.title.substr(0, 200)) + "</b>" +
           (facts.explanation.empty() ? "" : "<br>" + html(facts.explanation));
    for (std::size_t row = 0; row < std::min(facts.rows.size(), tooltip_rows); ++row)
      text += "<br>" + html(facts.rows[row].first + ": " + facts.rows[row].second.substr(0, 200));
  } else if (const std::optional<Row> row = scene_.row_at(help.pos().y());
             row && help.pos().x() < names_width) {
    text =
        "<qt>" +
        (pin_area(scene_, *row).contains(help.pos()) ? "Pin to the top" : html(row->track->name)) +
        "</qt>";
  }
  QToolTip::showText(help.globalPos(), text, viewport(),
                     QRect(help.pos() - QPoint(2, 2), QSize(5, 5)));
  return true;
}

}  // namespace warpwise::ui
