// The fake driver's streams and events. A stream is only the time at which its work will be done.
#include <dlfcn.h>

#include <algorithm>
#include <chrono>
#include <cstring>
#include <map>
#include <mutex>
#include <thread>

#include "tests/doubles/fake.hpp"

namespace fake {
namespace {

using Clock = std::chrono::steady_clock;

struct Streams {
  std::mutex mutex;
  std::map<CUstream, Clock::time_point> done_at;
};
Streams& streams = *new Streams;  // The layer asks about them while the process exits.

Clock::time_point done_at(CUstream stream, std::int64_t more_nanoseconds = 0) {
  const std::lock_guard lock(streams.mutex);
  Clock::time_point& time = streams.done_at[stream != nullptr ? stream : CU_STREAM_LEGACY];
  if (&time == &streams.done_at[CU_STREAM_LEGACY])
    time = std::max(time, streams.done_at[CU_STREAM_PER_THREAD]);
  return time = std::max(time, Clock::now()) + std::chrono::nanoseconds(more_nanoseconds);
}

Clock::time_point& time_of(CUevent event) {
  return *reinterpret_cast<Clock::time_point*>(event);
}

CUresult query(Clock::time_point time) {
  return time > Clock::now() ? CUDA_ERROR_NOT_READY : CUDA_SUCCESS;
}

}  // namespace

void occupy(CUstream stream, std::int64_t nanoseconds) {
  done_at(stream, nanoseconds);
}

void await(CUstream stream) {
  std::this_thread::sleep_until(done_at(stream));
}

void await_all() {
  std::unique_lock lock(streams.mutex);
  Clock::time_point last;
  for (const auto& [stream, time] : streams.done_at) last = std::max(last, time);
  lock.unlock();
  std::this_thread::sleep_until(last);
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
CUresult cuStreamCreate(CUstream* stream, unsigned) {
  return answer(stream, reinterpret_cast<CUstream>(new int), CUDA_SUCCESS);
}
CUresult cuStreamDestroy_v2(CUstream) {
  return CUDA_SUCCESS;
}
CUresult cuStreamQuery(CUstream stream) {
  return query(done_at(stream));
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
  return answer(&time_of(event), done_at(stream), CUDA_SUCCESS);
}
CUresult cuEventQuery(CUevent event) {
  return query(time_of(event));
}
CUresult cuEventSynchronize(CUevent event) {
  std::this_thread::sleep_until(time_of(event));
  return CUDA_SUCCESS;
}
#undef cuEventElapsedTime
CUresult cuEventElapsedTime(float* milliseconds, CUevent start, CUevent end) {
  return answer(milliseconds,
                std::chrono::duration<float, std::milli>(time_of(end) - time_of(start)).count(),
                CUDA_SUCCESS);
}
CUresult cuMemcpyHtoD_v2(CUdeviceptr to, const void* from, std::size_t bytes) {
  std::memcpy(reinterpret_cast<void*>(to), from, bytes);
  return CUDA_SUCCESS;
}
CUresult cuCtxGetCurrent(CUcontext* context) {
  return answer(context, reinterpret_cast<CUcontext>(&streams), CUDA_SUCCESS);
}
CUresult cuCtxGetDevice(CUdevice* device) {
  return answer(device, 0, CUDA_SUCCESS);
}
CUresult cuCtxGetLimit(std::size_t* bytes, CUlimit) {
  return answer(bytes, 0, CUDA_SUCCESS);
}
CUresult cuMemGetInfo_v2(std::size_t* free_bytes, std::size_t*) {
  return answer(free_bytes, 1 << 30, CUDA_SUCCESS);
}
CUresult cuCtxPushCurrent_v2(CUcontext) {
  return CUDA_SUCCESS;
}
CUresult cuCtxPopCurrent_v2(CUcontext*) {
  return CUDA_SUCCESS;
}
CUresult cuThreadExchangeStreamCaptureMode(CUstreamCaptureMode*) {
  return CUDA_SUCCESS;
}

}  // extern "C"
// NOLINTEND(readability-identifier-naming)
