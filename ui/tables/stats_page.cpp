#include "ui/tables/stats_page.hpp"

#include <QHeaderView>
#include <QPainter>

#include "analysis/model/units.hpp"
#include "ui/base/theme.hpp"
#include "ui/base/widgets.hpp"
#include "ui/tables/table_view.hpp"

namespace warpwise::ui {

StatsPage::StatsPage(std::function<void(const QString&)> find)
    : view_(new TableView(&sorted_, std::bind_front(&StatsPage::paint_histogram, this))),
      empty_(make_label({}, "faint")) {
  sorted_.setSourceModel(&model_);
  sorted_.setSortRole(TableModel::sort_role);
  sorted_.setFilterKeyColumn(-1);
  sorted_.setFilterCaseSensitivity(Qt::CaseInsensitive);
  view_->header()->setSortIndicator(-1, Qt::DescendingOrder);
  view_->setSortingEnabled(true);
  empty_->setAlignment(Qt::AlignCenter);
  auto* column = new QVBoxLayout(this);
  column->setContentsMargins({});
  column->addWidget(view_);
  column->addWidget(empty_);
  connect(view_, &QTreeView::activated, [find = std::move(find)](const QModelIndex& index) {
    // The table adds its place to the name of an OpenACC region.
    find(index.siblingAtColumn(0).data(TableModel::sort_role).toString().section(" at ", 0, 0));
  });
}

void StatsPage::show_table(StatsTable table, const QString& note) {
  model_.set_table(std::move(table));
  view_->fit_columns(112);
  note_ = note;
  show_emptiness();
}

void StatsPage::set_filter(const QString& text) {
  sorted_.setFilterFixedString(text);
  show_emptiness();
}

void StatsPage::show_emptiness() {
  empty_->setText(model_.rowCount() > 0 ? "No row matches the filter." : note_);
  empty_->setVisible(sorted_.rowCount() == 0);
  view_->setVisible(sorted_.rowCount() > 0);
}

// By the root of each count, so that the rare slow ones show.
void StatsPage::paint_histogram(QPainter& painter, const QRectF& area, std::size_t row) const {
  const Histogram& counts = model_.table().histograms[row];
  const double width = area.width() / static_cast<double>(counts.size());
  const std::int64_t most = std::ranges::max(counts);
  painter.fillRect(QRectF(area.left(), area.bottom(), area.width(), 1), theme().line);
  double left = area.left();
  for (const std::int64_t count : counts) {
    const double height = std::ceil(std::sqrt(ratio(count, most)) * area.height());
    painter.fillRect(QRectF(left, area.bottom() - height, width - 1, height), theme().accent);
    left += width;
  }
}

}  // namespace warpwise::ui
