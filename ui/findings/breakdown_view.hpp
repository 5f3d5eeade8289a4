#pragma once

#include "analysis/replay/activity.hpp"

class QWidget;

namespace warpwise::ui {

// A bar and its legend, which is the timeline's too.
QWidget* make_breakdown(const Breakdown& breakdown);

}  // namespace warpwise::ui
