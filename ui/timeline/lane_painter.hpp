#pragma once

#include <QPainter>

#include "ui/timeline/scene.hpp"

namespace warpwise::ui {

// Events that are wide enough become boxes with names. The rest blend into columns of pixels, as
// strong as they are busy.
void paint_lane(QPainter& painter, const Scene& scene, const Track& track, const Lane& lane,
                int top);

// Columns as high as the share of their time that the lane covers.
void paint_busy_share(QPainter& painter, const Scale& scale, const Lane& lane, const QRect& area,
                      const QColor& color);

void paint_memory(QPainter& painter, const Scale& scale, const MemoryCurve& curve,
                  const QRect& area);

}  // namespace warpwise::ui
