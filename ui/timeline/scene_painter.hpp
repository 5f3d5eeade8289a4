#pragma once

#include <QPainter>

#include "ui/timeline/scene.hpp"

namespace warpwise::ui {

void paint_scene(QPainter& painter, const Scene& scene);

// Where a track's name has its pin.
QRect pin_area(const Scene& scene, const Row& row);

}  // namespace warpwise::ui
