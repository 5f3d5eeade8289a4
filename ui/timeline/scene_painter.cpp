#include "ui/timeline/scene_painter.hpp"

#include <QPainterPath>

#include "analysis/model/units.hpp"
#include "ui/base/text.hpp"
#include "ui/base/theme.hpp"
#include "ui/timeline/lane_painter.hpp"

namespace warpwise::ui {
namespace {

constexpr double least_tick_distance = 110;

QColor translucent(QColor color, int alpha) {
  color.setAlpha(alpha);
  return color;
}

class ScenePainter {
 public:
  ScenePainter(QPainter& painter, const Scene& scene)
      : painter_(painter),
        scene_(scene),
        scale_(scene.scale),
        right_(scale_.left + scale_.width),
        plot_(scale_.left, Scene::ruler_height, scale_.width, scene.height - Scene::ruler_height) {}

  void paint() {
    painter_.fillRect(0, 0, right_, scene_.height, theme().surface);
    if (scene_.tracks == nullptr || scene_.tracks->all().empty()) {
      painter_.setPen(theme().faint);
      return painter_.drawText(QRect(0, 0, right_, scene_.height), Qt::AlignCenter,
                               "There is no call, range or GPU work to show.");
    }
    for (const Row& row : scene_.rows()) paint_row(row);
    paint_ruler();
    painter_.fillRect(scale_.left - 1, 0, 1, scene_.height, theme().line);
    painter_.setClipRect(plot_.adjusted(0, -Scene::ruler_height, 0, 0));
    paint_evidence();
    if (scene_.selection) paint_stretch(*scene_.selection, theme().accent);
    if (scene_.choice) paint_choice(*scene_.choice);
  }

 private:
  void paint_row(const Row& row) {
    const Track& track = *row.track;
    if (track.is_group() || row.is_pinned)
      painter_.fillRect(0, row.top, right_, row.height,
                        track.is_group() ? theme().stripe : theme().surface);
    const QRect area(scale_.left, row.top + Scene::padding, scale_.width,
                     row.height - 2 * Scene::padding);
    if (track.kind == Track::gpu) {
      paint_busy_share(painter_, scale_, track.lanes.front(), area,
                       mixed(color_of(Activity::kernels), theme().stripe, 0.55));
    } else if (track.kind == Track::memory) {
      paint_memory(painter_, scale_, track.curve, area);
    } else {
      int top = area.top();
      for (const std::size_t lane : row.lanes) {
        if (top > -Scene::lane_height && top < scene_.height)
          paint_lane(painter_, scene_, track, track.lanes[lane], top);
        top += Scene::lane_height;
      }
    }
    painter_.fillRect(0, row.top + row.height - 1, right_, 1,
                      mixed(theme().line, theme().surface, row.is_pinned ? 1 : 0.5));
    paint_name(row);
  }

  void paint_name(const Row& row) {
    const Track& track = *row.track;
    const int indent = track.is_group() ? 20 : 30;
    const std::string note = track.kind == Track::gpu ? "share of time busy"
                             : track.kind == Track::memory
                                 ? "up to " + format_bytes(track.curve.peak())
                                 : "";
    const QRect line(indent, row.top + (note.empty() ? Scene::padding : 0),
                     scale_.left - indent - 20, Scene::lane_height);
    const auto write = [&](const QRect& area, const QString& text, const QColor& color,
                           bool is_bold) {
      painter_.save();
      QFont font = painter_.font();
      font.setWeight(is_bold ? QFont::DemiBold : QFont::Normal);
      painter_.setFont(font);
      painter_.setPen(color);
      painter_.drawText(area, Qt::AlignVCenter | Qt::TextSingleLine,
                        painter_.fontMetrics().elidedText(text, Qt::ElideRight, area.width()));
      painter_.restore();
    };
    write(line, qt(track.name).simplified(), theme().text,
          track.is_group() || track.kind == Track::overlay);
    if (!note.empty()) write(line.translated(0, 15), qt(note), theme().faint, false);

    painter_.save();
    painter_.setRenderHint(QPainter::Antialiasing);
    painter_.setPen(QPen(theme().faint, 1.5));
    if (Scene::can_collapse(track)) {
      const QPointF at(indent - 10, line.center().y() + 1);
      const bool is_closed = scene_.collapsed.contains(&track);
      painter_.drawPolyline(
          is_closed ? QPolygonF({at + QPointF(-2, -4), at + QPointF(2, 0), at + QPointF(-2, 4)})
                    : QPolygonF({at + QPointF(-4, -2), at + QPointF(0, 2), at + QPointF(4, -2)}));
    }
    if (track.kind != Track::overlay && track.kind != Track::process) {
      const QPointF at = QRectF(pin_area(scene_, row)).center();
      painter_.setPen(QPen(row.is_pinned ? theme().accent : theme().line, 1.5));
      painter_.setBrush(row.is_pinned ? QBrush(theme().accent) : Qt::NoBrush);
      painter_.drawEllipse(at + QPointF(0, -2), 2.5, 2.5);
      painter_.drawLine(at + QPointF(0, 1), at + QPointF(0, 5));
    }
    painter_.restore();
  }

  void paint_ruler() {
    painter_.fillRect(0, 0, right_, Scene::ruler_height, theme().surface);
    painter_.fillRect(0, Scene::ruler_height - 1, right_, 1, theme().line);
    painter_.setPen(theme().faint);
    painter_.drawText(QRect(8, 0, scale_.left - 12, Scene::ruler_height), Qt::AlignVCenter,
                      qt(format_time(scale_.time.length()) + " in view"));
    Nanos step = 1;
    for (int turn = 0; step < scale_.nanos_in(least_tick_distance); ++turn)
      step = turn % 3 == 1 ? step * 5 / 2 : step * 2;
    for (Nanos tick = (scale_.time.start - scene_.origin) / step * step;
         tick + scene_.origin < scale_.time.end; tick += step) {
      const int x = qRound(scale_.x_of(tick + scene_.origin));
      const QString text = qt(format_instant(tick, step));
      if (x < scale_.left) continue;
      painter_.fillRect(x, Scene::ruler_height / 2, 1, Scene::ruler_height / 2, theme().line);
      if (x + 4 + painter_.fontMetrics().horizontalAdvance(text) < right_)
        painter_.drawText(QRect(x + 4, 0, right_, Scene::ruler_height - 4), Qt::AlignVCenter, text);
    }
  }

  // A band under the ruler.
  void paint_evidence() {
    const std::vector<Interval>& parts = scene_.evidence.parts();
    auto part = std::ranges::lower_bound(parts, scale_.time.start, {}, &Interval::end);
    while (part != parts.end() && part->start <= scale_.time.end) {
      const int left = qRound(scale_.x_of(part->start));
      const int right = std::max(left + 1, qRound(scale_.x_of(part->end)));
      painter_.fillRect(left, Scene::ruler_height - 4, right - left, 4, theme().bad);
      part = std::ranges::upper_bound(part + 1, parts.end(), scale_.time_at(right), {},
                                      &Interval::end);
    }
  }

  void paint_stretch(Interval time, const QColor& color) {
    const int left = qRound(scale_.x_of(time.start));
    const int right = qRound(scale_.x_of(time.end));
    painter_.fillRect(left, 0, right - left, scene_.height, translucent(color, 36));
    for (const int x : {left, right}) painter_.fillRect(x, 0, 1, scene_.height, color);
    if (right < scale_.left || left > right_) return;
    const QString length = qt(format_time(time.length()));
    QRect tag(0, 2, painter_.fontMetrics().horizontalAdvance(length) + 12, Scene::ruler_height - 8);
    tag.moveLeft((std::max(left, scale_.left) + std::min(right, right_) - tag.width()) / 2);
    painter_.fillRect(tag, color);
    painter_.setPen(text_on(color));
    painter_.drawText(tag, Qt::AlignCenter, length);
  }

  void paint_choice(const Choice& choice) {
    if (choice.is_gap) paint_stretch(choice.time(), theme().faint);
    painter_.setClipRect(plot_);
    painter_.setRenderHint(QPainter::Antialiasing);
    if (!choice.is_gap) outline(scene_.box_of(choice.spot), 2);
    if (choice.spot.track->kind == Track::projected_ranges) return;
    const Event event = choice.spot.event();
    const Tracks& tracks = *scene_.tracks;
    if (const StreamWork* work = stream_work(tracks.trace(), event)) link(work->call, event, false);
    if (event.kind() == EventKind::call) link(event, tracks.work_of({event.row()}), false);
    if (scene_.causes != nullptr) link(scene_.causes->blocker_of(event), event, true);
  }

  void outline(const QRectF& box, double width) {
    painter_.setPen(QPen(theme().text, width));
    painter_.setBrush(Qt::NoBrush);
    if (!box.isNull()) painter_.drawRect(box);
  }

  // From a call to its work, or dashed from the end of some work to what waited for it.
  void link(Event from, Event to, bool is_wait) {
    const std::optional<Spot> source = scene_.tracks->find(from);
    const std::optional<Spot> target = scene_.tracks->find(to);
    const QRectF cause = source ? scene_.box_of(*source) : QRectF();
    const QRectF effect = target ? scene_.box_of(*target) : QRectF();
    if (cause.isNull() || effect.isNull()) return;
    outline(cause, 1), outline(effect, 1);
    const bool goes_up = effect.top() < cause.top();
    const QPointF start(is_wait ? cause.right() : cause.left(),
                        goes_up ? cause.top() : cause.bottom());
    const QPointF end(is_wait && to.kind() == EventKind::call ? effect.right() : effect.left(),
                      goes_up ? effect.bottom() : effect.top());
    const QPointF bend(0, goes_up ? -18 : 18);
    QPainterPath path(start);
    path.cubicTo(start + bend, end - bend, end);
    const QColor color = is_wait ? theme().bad : theme().text;
    painter_.strokePath(path, QPen(color, 1.5, is_wait ? Qt::DashLine : Qt::SolidLine));
    painter_.setPen(Qt::NoPen);
    painter_.setBrush(color);
    painter_.drawPolygon(
        QPolygonF({end, end - bend / 2.5 + QPointF(4, 0), end - bend / 2.5 - QPointF(4, 0)}));
  }

  QPainter& painter_;
  const Scene& scene_;
  const Scale& scale_;
  int right_;
  QRect plot_;
};

}  // namespace

void paint_scene(QPainter& painter, const Scene& scene) {
  ScenePainter(painter, scene).paint();
}

QRect pin_area(const Scene& scene, const Row& row) {
  return {scene.scale.left - 22, row.top + Scene::padding, 20, Scene::lane_height};
}

}  // namespace warpwise::ui
