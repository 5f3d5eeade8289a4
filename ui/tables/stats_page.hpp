#pragma once

#include <QSortFilterProxyModel>
#include <QWidget>
#include <functional>

#include "ui/tables/table_model.hpp"

class QLabel;

namespace warpwise::ui {

class TableView;

// One table of statistics, to sort and filter. Activating a row finds its events.
class StatsPage : public QWidget {
 public:
  explicit StatsPage(std::function<void(const QString&)> find);

  // `note` says why there are no rows.
  void show_table(StatsTable table, const QString& note);
  void set_filter(const QString& text);

 private:
  void paint_histogram(QPainter& painter, const QRectF& area, std::size_t row) const;
  void show_emptiness();

  TableModel model_{"Durations"};
  QSortFilterProxyModel sorted_;
  TableView* view_;
  QLabel* empty_;
  QString note_;
};

}  // namespace warpwise::ui
