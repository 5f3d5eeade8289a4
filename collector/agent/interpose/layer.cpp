#include "collector/agent/interpose/layer.hpp"

#include <unistd.h>

#include <cstdlib>
#include <tuple>

#include "collector/agent/driver.hpp"
#include "collector/agent/spool_writer.hpp"

namespace warpwise::agent {
namespace {

std::atomic<Layer*> instance;
std::atomic<int> open_captures;

// The driver's calls to itself, and a signal handler's, must not enter a unit a second time.
[[gnu::tls_model("initial-exec")]] thread_local bool inside_layer = false;

[[gnu::constructor]] void start_afresh_after_forks() {
  pthread_atfork(nullptr, nullptr, [] { instance = nullptr; });
}

}  // namespace

CUstream DriverCall::stream() const {
  CUstream stream = nullptr;
  if (role() == CallRole::launch_ex) {
    if (const auto* config = argument<const CUlaunchConfig*>(0)) stream = config->hStream;
  } else if (hook_.api->stream_argument != no_stream) {
    stream = argument<CUstream>(static_cast<std::size_t>(hook_.api->stream_argument));
  }
  if (stream != nullptr) return stream;
  return hook_.per_thread_default ? CU_STREAM_PER_THREAD : CU_STREAM_LEGACY;
}

bool DriverCall::is_captured() const {
  return Layer::is_capture_open() && is_capturing(stream());
}

CUresult DriverCall::proceed() noexcept {
  if (next_unit_ < units_.size()) return units_[next_unit_++]->intercept(*this);
  return static_cast<CUresult>(std::apply(hook_.real, arguments_));
}

Layer::Layer() : pid_(getpid()) {
  if (spool_wanted()) shielded([this] { units_ = make_units(); });
}

Layer& Layer::current() {
  Layer* layer = instance.load();
  if (layer != nullptr) [[likely]]
    return *layer;
  auto* created = new Layer;  // Even one that loses the race stays, as its threads may be running.
  if (!instance.compare_exchange_strong(layer, created)) return *layer;
  std::atexit(finish_units);
  return *created;
}

bool Layer::is_capture_open() {
  return open_captures > 0;
}

CUresult Layer::pass(const Hook& hook, const Arguments& arguments) {
  if (inside_layer) return static_cast<CUresult>(std::apply(hook.real, arguments));
  DriverCall call(hook, arguments, units_);
  // Registered after the handlers of the driver and the runtime, this one runs before them.
  if (!has_seen_work_.load(std::memory_order_relaxed) && call.is_gpu_work() &&
      !has_seen_work_.exchange(true)) {
    std::atexit(finish_units);
  }
  const bool begins_capture = call.role() == CallRole::begin_capture;
  const bool ends_capture = call.role() == CallRole::end_capture && call.is_captured();
  if (begins_capture) ++open_captures;
  inside_layer = true;
  const CUresult status = call.proceed();
  inside_layer = false;
  if (ends_capture || (begins_capture && status != CUDA_SUCCESS)) --open_captures;
  return status;
}

void Layer::finish_units() {
  const Layer* layer = instance.load();
  if (layer == nullptr || inside_layer) return;
  for (const auto& unit : layer->units_) shielded([&] { unit->finish(); });
}

void Layer::finish_early() {
  // The child of a vfork shares its parent's layer.
  const Layer* layer = instance.load();
  if (layer == nullptr || layer->pid_ != getpid() || inside_layer) return;
  finish_units();
  end_spool();
}

}  // namespace warpwise::agent
