#include "ui/base/job.hpp"

#include <QCoreApplication>
#include <QThreadPool>

#include "collector/store/cancellation.hpp"

namespace warpwise::ui {

void Job::cancel() {
  stop_.request_stop();
  is_running_ = false;
}

void Job::launch(std::function<std::function<void()>()> work, Failed failed) {
  cancel();
  stop_ = {};
  is_running_ = true;
  // A short job must not queue behind long ones on a machine with few cores.
  constexpr int least_threads = 8;
  QThreadPool& pool = *QThreadPool::globalInstance();
  pool.setMaxThreadCount(std::max(pool.maxThreadCount(), least_threads));
  pool.start([this, stop = stop_.get_token(), work = std::move(work), failed = std::move(failed)] {
    this_threads_stop = &stop;
    std::function<void()> finish;
    try {
      finish = work();
    } catch (const std::bad_alloc&) {
      finish = [failed] { failed("There is not enough memory for a trace of this size."); };
    } catch (const std::exception& error) {
      finish = [failed, cause = QString::fromUtf8(error.what())] { failed(cause); };
    }
    this_threads_stop = nullptr;
    QMetaObject::invokeMethod(QCoreApplication::instance(), [this, stop, finish] {
      if (stop.stop_requested()) return;
      is_running_ = false;
      finish();
    });
  });
}

}  // namespace warpwise::ui
