#include <QApplication>
#include <QCommandLineParser>
#include <QThreadPool>
#include <clocale>

#include "collector/launch/installation.hpp"
#include "ui/base/text.hpp"
#include "ui/main_window.hpp"

int main(int argc, char** argv) {
  const QApplication application(argc, argv);
  std::setlocale(LC_NUMERIC, "C");  // Qt has just set the user's.
  QApplication::setOrganizationName("warpwise");
  QApplication::setApplicationName("warpwise-gui");
  QApplication::setApplicationVersion(warpwise::ui::qt(warpwise::version()));
  QApplication::setDesktopFileName("warpwise");
  QCommandLineParser parser;
  parser.setApplicationDescription("Warpwise says why a CUDA program is slow.");
  parser.addHelpOption();
  parser.addVersionOption();
  parser.addPositionalArgument("FILE", "A trace to open; FILE:VARIANT chooses from an experiment",
                               "[FILE]");
  parser.process(application);
  {
    warpwise::ui::MainWindow window;
    window.show();
    if (!parser.positionalArguments().isEmpty())
      window.document().open(parser.positionalArguments().front());
    QApplication::exec();
  }
  QThreadPool::globalInstance()->waitForDone();
}
