#pragma once

#include <QAbstractTableModel>

#include "analysis/stats/table.hpp"

namespace warpwise::ui {

// A table of the reports, with its first column of text in front and then a column for a chart.
class TableModel : public QAbstractTableModel {
 public:
  static constexpr int chart_column = 1;
  static constexpr int sort_role = Qt::UserRole;
  static constexpr int row_role = Qt::UserRole + 1;  // Its place in the table.

  explicit TableModel(QString chart_heading) : chart_heading_(std::move(chart_heading)) {}

  const StatsTable& table() const { return table_; }
  void set_table(StatsTable table);

  int rowCount(const QModelIndex& parent = {}) const override;
  int columnCount(const QModelIndex& parent = {}) const override;
  QVariant data(const QModelIndex& index, int role) const override;
  QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

 private:
  std::size_t source_of(int column) const;

  QString chart_heading_;
  StatsTable table_;
  std::vector<std::size_t> columns_;
};

}  // namespace warpwise::ui
