// The real window, driven as a user would drive it.
#pragma once

#include <QWidget>
#include <functional>
#include <memory>

#include "tests/support/programs.hpp"
#include "ui/main_window.hpp"
#include "ui/timeline/timeline_view.hpp"

namespace warpwise::test {

// Without a screen, unless QT_QPA_PLATFORM names one.
void start_application();

// Throws if it does not come true in time.
void wait_until(const std::function<bool()>& condition, int seconds = 60);

// With settings and a data folder of its own, and a tester on every model.
class Window {
 public:
  // The environment is that of the programs which it starts.
  explicit Window(const Environment& environment = {{"CUDA_VISIBLE_DEVICES", ""}});
  ~Window();

  ui::MainWindow* operator->() const { return window_.get(); }
  void restart();

  // Until it is analysed.
  void open(const std::string& reference);
  void wait_for_analysis() const;

  // The first that is shown.
  template <class Widget>
  Widget& find(const QString& name = {}, const QWidget* within = nullptr) const {
    Widget* found = nullptr;
    wait_until([&] {
      for (Widget* widget :
           (within != nullptr ? within : window_.get())->findChildren<Widget*>(name)) {
        if (widget->isVisible() && found == nullptr) found = widget;
      }
      return found != nullptr;
    });
    return *found;
  }

  ui::TimelineView& timeline() const { return find<ui::TimelineView>(); }
  void click(const QString& button, const QWidget* within = nullptr) const;
  void type(const QString& field, const QString& text) const;
  void choose_menu_item(const QString& text) const;

  // Of all labels that are shown.
  std::string text() const;

  void save_picture(const std::filesystem::path& file) const;

  Sandbox sandbox;

 private:
  std::map<std::string, std::optional<std::string>> replaced_;
  std::unique_ptr<ui::MainWindow> window_;
};

}  // namespace warpwise::test
