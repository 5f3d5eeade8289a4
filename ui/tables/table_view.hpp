#pragma once

#include <QTreeView>
#include <functional>

namespace warpwise::ui {

// Shows a TableModel, or a proxy of one. Ctrl+C copies the chosen rows for a spreadsheet.
class TableView : public QTreeView {
 public:
  using PaintChart = std::function<void(QPainter&, const QRectF& area, std::size_t row)>;

  TableView(QAbstractItemModel* model, PaintChart paint_chart);

  void fit_columns(int chart_width);

 protected:
  void keyPressEvent(QKeyEvent* event) override;
};

std::size_t row_of(const QModelIndex& index);

}  // namespace warpwise::ui
