// The fake driver's streams and events. A stream is the time at which its work will be done, and
// each piece of work takes effect at its own time, so that a missing wait gives wrong data.
#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstring>
#include <deque>
#include <map>
#include <mutex>
#include <thread>
#include <utility>

#include "tests/doubles/fake.hpp"

namespace fake {
namespace {

using Clock = std::chrono::steady_clock;

struct Stream {
  Clock::time_point done_at;
  bool is_blocking = true;
};

struct Gpu {
  std::mutex mutex;
  std::deque<Stream> streams{1};  // The legacy one first.
  std::multimap<Clock::time_point, std::function<void()>> effects;
  bool has_thread = false;
};
Gpu& gpu = *new Gpu;  // The layer asks about it while the process exits.

// Contexts differ only by their handles.
thread_local std::array<CUcontext, 8> pushed;
thread_local std::size_t pushed_count = 0;

Stream& stream_of(CUstream handle) {
  thread_local Stream* own = nullptr;
  if (handle == CU_STREAM_PER_THREAD) return *(own = own ? own : &gpu.streams.emplace_back());
  return handle > CU_STREAM_PER_THREAD ? *reinterpret_cast<Stream*>(handle) : gpu.streams.front();
}

// When work issued now could start.
Clock::time_point free_at(CUstream handle) {
  const Stream& stream = stream_of(handle);
  const Stream& legacy = gpu.streams.front();
  Clock::time_point time =
      std::max(stream.done_at, stream.is_blocking ? legacy.done_at : Clock::time_point());
  for (const Stream& other : gpu.streams) {
    if (&stream == &legacy && other.is_blocking) time = std::max(time, other.done_at);
  }
  return time;
}

Clock::time_point done_at(CUstream handle) {
  const std::lock_guard lock(gpu.mutex);
  return free_at(handle);
}

// Returns whether that time has come.
CUresult run_until(Clock::time_point time) {
  const std::lock_guard lock(gpu.mutex);
  const Clock::time_point now = Clock::now();
  while (!gpu.effects.empty() && gpu.effects.begin()->first <= std::min(time, now))
    gpu.effects.extract(gpu.effects.begin()).mapped()();
  return time > now ? CUDA_ERROR_NOT_READY : CUDA_SUCCESS;
}

CUresult wait_until(Clock::time_point time) {
  std::this_thread::sleep_until(time);
  return run_until(time);
}

// Late, so that only a program that waits can count on an effect.
void run_by_itself() {
  constexpr std::chrono::milliseconds lateness{20};
  for (;;) {
    std::this_thread::sleep_for(lateness);
    run_until(Clock::now() - lateness);
  }
}

Clock::time_point& time_of(CUevent event) {
  return *reinterpret_cast<Clock::time_point*>(event);
}

}  // namespace

void occupy(CUstream stream, std::int64_t nanoseconds, std::function<void()> effect) {
  const std::lock_guard lock(gpu.mutex);
  const auto end = std::max(free_at(stream), Clock::now()) + std::chrono::nanoseconds(nanoseconds);
  stream_of(stream).done_at = end;
  if (!effect) return;
  gpu.effects.emplace(end, std::move(effect));
  if (!std::exchange(gpu.has_thread, true)) std::thread(run_by_itself).detach();
}

void await(CUstream stream) {
  wait_until(done_at(stream));
}

void await_all() {
  std::unique_lock lock(gpu.mutex);
  const Clock::time_point last = std::ranges::max(gpu.streams, {}, &Stream::done_at).done_at;
  lock.unlock();
  wait_until(last);
}

}  // namespace fake

using namespace fake;

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

CUresult cuGetProcAddress_v2(const char* name, void** function, int, cuuint64_t,
                             CUdriverProcAddressQueryResult*) {
  // Not dlsym, which the layer would see: the real driver looks in a table of its own.
  if (std::strcmp(name, "cuLaunchKernel") != 0) return CUDA_ERROR_NOT_FOUND;
  return answer(function, reinterpret_cast<void*>(&cuLaunchKernel), CUDA_SUCCESS);
}
CUresult cuStreamCreate(CUstream* stream, unsigned flags) {
  const std::lock_guard lock(gpu.mutex);
  Stream& created = gpu.streams.emplace_back(Stream{{}, flags != CU_STREAM_NON_BLOCKING});
  return answer(stream, reinterpret_cast<CUstream>(&created), CUDA_SUCCESS);
}
CUresult cuStreamDestroy_v2(CUstream) {
  return CUDA_SUCCESS;
}
CUresult cuStreamQuery(CUstream stream) {
  return run_until(done_at(stream));
}
CUresult cuStreamSynchronize(CUstream stream) {
  await(stream);
  return CUDA_SUCCESS;
}
CUresult cuEventCreate(CUevent* event, unsigned) {
  return answer(event, reinterpret_cast<CUevent>(new Clock::time_point), CUDA_SUCCESS);
}
CUresult cuEventDestroy_v2(CUevent event) {
  delete &time_of(event);
  return CUDA_SUCCESS;
}
CUresult cuEventRecord(CUevent event, CUstream stream) {
  occupy(stream, 0);
  return answer(&time_of(event), done_at(stream), CUDA_SUCCESS);
}
CUresult cuStreamWaitEvent(CUstream stream, CUevent event, unsigned) {
  const std::lock_guard lock(gpu.mutex);
  return answer(&stream_of(stream).done_at, std::max(free_at(stream), time_of(event)),
                CUDA_SUCCESS);
}
CUresult cuLaunchHostFunc(CUstream stream, CUhostFn function, void* data) {
  occupy(stream, 0, [=] { function(data); });
  return CUDA_SUCCESS;
}
CUresult cuEventQuery(CUevent event) {
  return run_until(time_of(event));
}
CUresult cuEventSynchronize(CUevent event) {
  return wait_until(time_of(event));
}
#undef cuEventElapsedTime
CUresult cuEventElapsedTime(float* milliseconds, CUevent start, CUevent end) {
  return answer(milliseconds,
                std::chrono::duration<float, std::milli>(time_of(end) - time_of(start)).count(),
                CUDA_SUCCESS);
}
CUresult cuCtxGetCurrent(CUcontext* context) {
  return answer(context,
                pushed_count > 0 ? pushed.at(pushed_count - 1) : reinterpret_cast<CUcontext>(&gpu),
                CUDA_SUCCESS);
}
CUresult cuCtxCreate_v2(CUcontext* context, unsigned, CUdevice) {
  return cuCtxPushCurrent_v2(*context = reinterpret_cast<CUcontext>(new int));
}
CUresult cuCtxDestroy_v2(CUcontext) {
  await_all();
  return CUDA_SUCCESS;
}
CUresult cuCtxGetDevice(CUdevice* device) {
  return answer(device, 0, CUDA_SUCCESS);
}
CUresult cuCtxGetLimit(std::size_t* bytes, CUlimit) {
  return answer(bytes, 0, CUDA_SUCCESS);
}
CUresult cuCtxPushCurrent_v2(CUcontext context) {
  return answer(&pushed.at(pushed_count++), context, CUDA_SUCCESS);
}
CUresult cuCtxPopCurrent_v2(CUcontext* context) {
  return answer(context, pushed.at(--pushed_count), CUDA_SUCCESS);
}
CUresult cuThreadExchangeStreamCaptureMode(CUstreamCaptureMode*) {
  return CUDA_SUCCESS;
}

}  // extern "C"
// NOLINTEND(readability-identifier-naming)
