#pragma once

#include <QDialog>

#include "collector/rerun/plan.hpp"

class QCheckBox;
class QLabel;
class QLineEdit;
class QListWidget;

namespace warpwise::ui {

// Shows every command of a plan before it runs, and lets the user add and edit variants.
class VariantsDialog : public QDialog {
 public:
  // With an obstacle, the plan can only be saved.
  VariantsDialog(QWidget* parent, Plan plan, const QString& obstacle);

  const Plan& plan() const { return plan_; }

  // A copy of the baseline, for the user to change.
  void add_variant(const std::string& name, const std::vector<std::string>& rules);

 private:
  QLineEdit* make_field(const char* name, const QString& hint,
                        std::function<void(const QString&)> store);
  QWidget* make_variant_form();
  QLayout* make_plan_form();
  VariantPlan& current();
  void rename(const std::string& name);
  void choose_fix(BinaryFix fix, bool is_on);
  void show_plan(int row);
  void show_variant();
  void list_variants();
  void remove_variant();
  void open_file();
  void save_file();
  void try_to_accept();

  Plan plan_;
  QListWidget* list_;
  QLabel* mistake_;
  QCheckBox* compares_output_;
  std::map<std::string, QLineEdit*> fields_;
  std::map<BinaryFix, QCheckBox*> fix_boxes_;
};

}  // namespace warpwise::ui
