#pragma once

#include <QWidget>

#include "ui/base/document.hpp"
#include "ui/tables/table_model.hpp"

class QLabel;
class QSplitter;

namespace warpwise::ui {

class ComparisonView;
class TableView;

// All variants of the document's experiment, and the chosen one beside the baseline.
class ExperimentView : public QWidget {
 public:
  ExperimentView(Document& document, std::function<void()> edit_variants);

  // Now, or as soon as the next experiment is shown.
  void choose(const QString& variant);
  void refresh();

 private:
  void load();
  void show_outcome(const std::shared_ptr<const Outcome>& outcome);
  void show_variant(const VariantOutcome& variant);
  void paint_bar(QPainter& painter, const QRectF& area, std::size_t row) const;

  Document& document_;
  Job predicting_;
  std::shared_ptr<const Outcome> outcome_;
  QString wanted_;
  TableModel model_{"Speed-up (\u25c6 predicted)"};
  QLabel* headline_;
  QLabel* summary_;
  QLabel* method_;
  QLabel* warning_;
  TableView* table_;
  ComparisonView* comparison_;
  QSplitter* body_;
};

}  // namespace warpwise::ui
