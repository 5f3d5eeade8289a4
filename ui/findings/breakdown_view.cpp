#include "ui/findings/breakdown_view.hpp"

#include "analysis/model/units.hpp"
#include "analysis/report/advice_page.hpp"
#include "ui/base/theme.hpp"
#include "ui/base/widgets.hpp"

namespace warpwise::ui {
namespace {

QWidget* make_patch(Activity activity, int height) {
  auto* patch = new QFrame;
  patch->setStyleSheet(
      QString("QFrame { background: %1; border-radius: 2px }").arg(color_of(activity).name()));
  patch->setFixedHeight(height);
  return patch;
}

}  // namespace

QWidget* make_breakdown(const Breakdown& breakdown) {
  auto* bar = new QHBoxLayout;
  bar->setSpacing(2);
  auto* legend = new QGridLayout;
  legend->setHorizontalSpacing(6);
  legend->setVerticalSpacing(2);
  const std::vector<std::int64_t> shares = percentages(breakdown);
  int shown = 0;
  for (std::size_t i = 0; i < shares.size(); ++i) {
    if (shares[i] == 0) continue;
    const auto activity = static_cast<Activity>(i);
    QWidget* part = make_patch(activity, 16);
    part->setToolTip(qt(std::string(label(activity)) + ": " + format_time(breakdown[activity])));
    bar->addWidget(part, static_cast<int>(shares[i]));
    QWidget* key = make_patch(activity, 10);
    key->setFixedWidth(10);
    const int column = shown % 3 * 2;
    legend->addWidget(key, shown / 3, column);
    legend->addWidget(make_caption(QString("%1% %2").arg(shares[i]).arg(qt(label(activity)))),
                      shown++ / 3, column + 1);
    legend->setColumnStretch(column + 1, 1);
  }
  auto* widget = new QWidget;
  auto* rows = new QVBoxLayout(widget);
  rows->setContentsMargins({});
  rows->addLayout(bar);
  rows->addLayout(legend);
  return widget;
}

}  // namespace warpwise::ui
