#include "ui/tables/table_view.hpp"

#include <QClipboard>
#include <QGuiApplication>
#include <QHeaderView>
#include <QKeyEvent>
#include <QPainter>
#include <QStyledItemDelegate>

#include "analysis/report/csv_report.hpp"
#include "ui/base/text.hpp"
#include "ui/tables/table_model.hpp"

namespace warpwise::ui {
namespace {

constexpr int widest_column = 280;

class ChartDelegate : public QStyledItemDelegate {
 public:
  ChartDelegate(QObject* parent, TableView::PaintChart paint_chart)
      : QStyledItemDelegate(parent), paint_chart_(std::move(paint_chart)) {}

  void paint(QPainter* painter, const QStyleOptionViewItem& option,
             const QModelIndex& index) const override {
    QStyledItemDelegate::paint(painter, option, index);
    if (index.column() != TableModel::chart_column) return;
    painter->save();
    paint_chart_(*painter, option.rect.adjusted(8, 4, -8, -4), row_of(index));
    painter->restore();
  }

 private:
  TableView::PaintChart paint_chart_;
};

}  // namespace

std::size_t row_of(const QModelIndex& index) {
  return index.data(TableModel::row_role).toUInt();
}

TableView::TableView(QAbstractItemModel* model, PaintChart paint_chart) {
  setModel(model);
  setItemDelegate(new ChartDelegate(this, std::move(paint_chart)));
  setFrameShape(QFrame::NoFrame);
  setRootIsDecorated(false);
  setUniformRowHeights(true);
  setAllColumnsShowFocus(true);
  setSelectionMode(ExtendedSelection);
  header()->setResizeContentsPrecision(50);
}

void TableView::fit_columns(int chart_width) {
  for (int column = 0; column < model()->columnCount(); ++column) {
    resizeColumnToContents(column);
    setColumnWidth(column, column == TableModel::chart_column
                               ? chart_width
                               : std::min(columnWidth(column), widest_column));
  }
}

void TableView::keyPressEvent(QKeyEvent* event) {
  if (!event->matches(QKeySequence::Copy)) return QTreeView::keyPressEvent(event);
  QModelIndexList rows = selectionModel()->selectedRows();
  std::sort(rows.begin(), rows.end());
  const auto line = [&](auto cell_at) {
    QStringList cells;
    for (int column = 0; column < model()->columnCount(); ++column) {
      if (column != TableModel::chart_column)
        cells << qt(without_formula(cell_at(column).toString().toStdString()));
    }
    return cells.join('\t') + '\n';
  };
  QString text = line([&](int column) { return model()->headerData(column, Qt::Horizontal); });
  for (const QModelIndex& row : rows)
    text += line([&](int column) { return row.siblingAtColumn(column).data(); });
  QGuiApplication::clipboard()->setText(text);
}

}  // namespace warpwise::ui
