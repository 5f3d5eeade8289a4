// What a timeline shows and where, apart from drawing it and from the user's input.
#pragma once

#include <QRect>
#include <cmath>
#include <set>

#include "analysis/timeline/causes.hpp"

namespace warpwise::ui {

// Times along a row of pixels.
struct Scale {
  Interval time{0, 1};
  int left = 0;
  int width = 1;

  double nanos_a_pixel() const { return static_cast<double>(time.length()) / width; }
  Nanos nanos_in(double pixels) const { return std::llround(pixels * nanos_a_pixel()); }
  Nanos time_at(double x) const { return time.start + nanos_in(x - left); }

  // Kept near the screen, since painters cannot take a time that lies millions of pixels away.
  double x_of(Nanos at) const {
    return left +
           std::clamp(static_cast<double>(at - time.start) / nanos_a_pixel(), -1e4, width + 1e4);
  }
};

struct Row {
  const Track* track;
  int top;
  int height;
  bool is_pinned;
  std::vector<std::size_t> lanes;  // Those that are shown.
};

struct Choice {
  Spot spot;
  bool is_gap = false;  // The GPU's idle time before the spot.

  Interval time() const;
};

struct Scene {
  static constexpr int ruler_height = 26;
  static constexpr int lane_height = 20;
  static constexpr int padding = 3;

  // Those in view, pinned ones last so that they lie on top.
  std::vector<Row> rows() const;
  int content_height() const;
  int pinned_height() const;

  // Where a track is, or would be if it were in view; nothing within a collapsed group.
  std::optional<Row> row_of(const Track* track) const;
  std::optional<Row> row_at(int y) const;
  std::optional<Choice> choice_at(QPoint point) const;

  // Empty if its lane is not shown.
  QRectF box_of(const Spot& spot) const;

  static bool can_collapse(const Track& track) {
    return track.is_group() || track.lanes.size() > 2;
  }

  // From top to bottom, in view or not.
  std::vector<Row> all_rows() const;

  const Tracks* tracks = nullptr;
  const Causes* causes = nullptr;
  const Track* matches = nullptr;
  bool lights_path = false;
  bool shows_memory = true;
  std::set<const Track*> collapsed;
  std::set<const Track*> pinned;

  Scale scale;
  Nanos origin = 0;  // Of the ruler.
  int height = 0;
  int scroll = 0;

  std::optional<Choice> choice;
  std::optional<Interval> selection;
  IntervalSet evidence;
};

}  // namespace warpwise::ui
