#include "tests/support/window.hpp"

#include <QAbstractItemModelTester>
#include <QAbstractItemView>
#include <QApplication>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>
#include <QSettings>
#include <QTest>
#include <QThreadPool>

namespace warpwise::test {
namespace {

void attach_model_testers() {
  for (QWidget* widget : QApplication::allWidgets()) {
    const auto* view = qobject_cast<QAbstractItemView*>(widget);
    QAbstractItemModel* model = view != nullptr ? view->model() : nullptr;
    if (model == nullptr ||
        widget->findChild<QAbstractItemModelTester*>({}, Qt::FindDirectChildrenOnly) != nullptr)
      continue;
    auto* tester = new QAbstractItemModelTester(
        model, QAbstractItemModelTester::FailureReportingMode::Fatal, widget);
    // A list widget's model resets itself while it is destroyed.
    QObject::connect(widget, &QObject::destroyed, [tester] { delete tester; });
  }
}

}  // namespace

void start_application() {
  if (QApplication::instance() != nullptr) return;
  setenv("QT_QPA_PLATFORM", "offscreen", 0);
  static int count = 1;
  static char name[] = "warpwise-gui";
  static char* arguments[] = {name, nullptr};
  new QApplication(count, arguments);  // Qt cannot be shut down from a static destructor.
  QApplication::setOrganizationName("warpwise");
}

void wait_until(const std::function<bool()>& condition, int seconds) {
  if (!QTest::qWaitFor(condition, seconds * 1000))
    throw std::runtime_error("the window did not get there");
}

Window::Window(const Environment& environment) {
  start_application();
  Environment all = environment;
  all["XDG_DATA_HOME"] = sandbox / "data";
  for (const auto& [name, value] : all) {
    if (const char* old = std::getenv(name.c_str())) replaced_[name] = old;
    replaced_.try_emplace(name);
    setenv(name.c_str(), value.c_str(), 1);
  }
  QSettings::setPath(QSettings::NativeFormat, QSettings::UserScope, (sandbox / "settings").c_str());
  restart();
}

Window::~Window() {
  window_.reset();
  QThreadPool::globalInstance()->waitForDone();
  for (const auto& [name, value] : replaced_)
    value ? setenv(name.c_str(), value->c_str(), 1) : unsetenv(name.c_str());
}

void Window::restart() {
  if (window_) window_->close();
  window_ = std::make_unique<ui::MainWindow>();
  attach_model_testers();
  window_->show();
  window_->activateWindow();
  wait_until([&] { return window_->reruns().obstacle().has_value(); });
}

void Window::open(const std::string& reference) {
  window_->document().open(QString::fromStdString(reference));
  wait_for_analysis();
}

void Window::wait_for_analysis() const {
  const ui::Document& document = window_->document();
  wait_until([&] { return !document.is_opening() && document.causes(); });
  QTest::qWait(20);
}

void Window::click(const QString& button, const QWidget* within) const {
  auto& found = find<QPushButton>(button, within);
  wait_until([&] { return found.isEnabled(); });
  QTest::mouseClick(&found, Qt::LeftButton);
  attach_model_testers();
}

void Window::type(const QString& field, const QString& text) const {
  auto& line = find<QLineEdit>(field);
  line.selectAll();
  text.isEmpty() ? QTest::keyClick(&line, Qt::Key_Delete) : QTest::keyClicks(&line, text);
}

void Window::choose_menu_item(const QString& text) const {
  for (QAction* action : window_->findChildren<QAction*>()) {
    if (action->text().remove('&') == text) return action->trigger();
  }
  throw std::runtime_error("no menu item " + text.toStdString());
}

std::string Window::text() const {
  QApplication::processEvents();
  QString text;
  for (const QLabel* label : window_->findChildren<QLabel*>()) {
    if (label->isVisible()) text += label->text() + '\n';
  }
  return text.remove(QChar(0x200b)).toStdString();
}

void Window::save_picture(const std::filesystem::path& file) const {
  do {
    QThreadPool::globalInstance()->waitForDone();
    QTest::qWait(100);
  } while (QThreadPool::globalInstance()->activeThreadCount() > 0);
  QWidget* dialog = QApplication::activeModalWidget();
  (dialog != nullptr ? dialog : window_.get())->grab().save(file.c_str());
}

}  // namespace warpwise::test
