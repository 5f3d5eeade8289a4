#include "ui/tables/table_model.hpp"

#include <algorithm>

#include "analysis/report/text_report.hpp"
#include "ui/base/text.hpp"

namespace warpwise::ui {
namespace {

struct SortKey {
  QVariant operator()(std::monostate) const { return qlonglong{-1}; }
  QVariant operator()(std::int64_t value) const { return qlonglong{value}; }
  QVariant operator()(double value) const { return value; }
  QVariant operator()(const std::string& text) const { return qt(text); }
};

QVariant alignment_of(Unit unit) {
  return static_cast<int>((unit == Unit::text ? Qt::AlignLeft : Qt::AlignRight) | Qt::AlignVCenter);
}

}  // namespace

void TableModel::set_table(StatsTable table) {
  beginResetModel();
  table_ = std::move(table);
  columns_.clear();
  for (std::size_t column = 0; column < table_.columns.size(); ++column) {
    if (!table_.columns[column].heading.empty()) columns_.push_back(column);
  }
  const auto name = std::ranges::find(
      columns_, Unit::text, [&](std::size_t column) { return table_.columns[column].unit; });
  if (name != columns_.end()) std::rotate(columns_.begin(), name, name + 1);
  endResetModel();
}

int TableModel::rowCount(const QModelIndex& parent) const {
  return parent.isValid() ? 0 : static_cast<int>(table_.rows.size());
}

int TableModel::columnCount(const QModelIndex& parent) const {
  return parent.isValid() || columns_.empty() ? 0 : static_cast<int>(columns_.size()) + 1;
}

std::size_t TableModel::source_of(int column) const {
  return columns_[static_cast<std::size_t>(column > chart_column ? column - 1 : column)];
}

QVariant TableModel::data(const QModelIndex& index, int role) const {
  if (!index.isValid()) return {};
  if (role == row_role) return index.row();
  if (index.column() == chart_column)
    return role == sort_role ? QVariant(-index.row()) : QVariant();
  const Cell& cell = table_.rows[static_cast<std::size_t>(index.row())][source_of(index.column())];
  const Unit unit = table_.columns[source_of(index.column())].unit;
  switch (role) {
    case Qt::DisplayRole: return qt(format_cell(cell, unit));
    case Qt::ToolTipRole:
      return unit == Unit::text ? QVariant("<qt>" + html(format_cell(cell, unit)) + "</qt>")
                                : QVariant();
    case Qt::TextAlignmentRole: return alignment_of(unit);
    case sort_role: return std::visit(SortKey(), cell);
    default: return {};
  }
}

QVariant TableModel::headerData(int section, Qt::Orientation orientation, int role) const {
  if (orientation != Qt::Horizontal || section < 0 || section >= columnCount()) return {};
  const StatsColumn column = section == chart_column ? StatsColumn{{}, {}, Unit::text}
                                                     : table_.columns[source_of(section)];
  if (role == Qt::TextAlignmentRole) return alignment_of(column.unit);
  return role == Qt::DisplayRole
             ? QVariant(section == chart_column ? chart_heading_ : qt(column.heading))
             : QVariant();
}

}  // namespace warpwise::ui
