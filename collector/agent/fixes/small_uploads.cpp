#include "collector/agent/fixes/small_uploads.hpp"

#include <cstring>

namespace warpwise::agent {
namespace {

// Loading the kernel takes as long as many uploads.
constexpr int uploads_before_loading = 16;

struct Parameters {
  Word to;
  Word bytes;
  std::array<char, 256> data;
};

constexpr const char* writer_code = R"(
.version 7.0
.target sm_50
.address_size 64
.visible .entry warpwise_upload(.param .u64 to, .param .u64 bytes, .param .align 8 .b8 data[256]) {
  .reg .u64 %i, %at, %bytes;
  .reg .u32 %thread, %value;
  .reg .pred %beyond;
  mov.u32 %thread, %tid.x;
  cvt.u64.u32 %i, %thread;
  ld.param.u64 %bytes, [bytes];
  setp.ge.u64 %beyond, %i, %bytes;
  @%beyond ret;
  mov.u64 %at, data;
  add.u64 %at, %at, %i;
  ld.param.u8 %value, [%at];
  ld.param.u64 %at, [to];
  add.u64 %at, %at, %i;
  st.u8 [%at], %value;
  ret;
})";

CUfunction load_writer() {
  CUmodule module = nullptr;
  CUfunction kernel = nullptr;
  if (driver().load_module(&module, writer_code) == CUDA_SUCCESS)
    driver().module_function(&kernel, module, "warpwise_upload");
  return kernel;
}

}  // namespace

void SmallUploads::observe(const DriverCall& call) {
  const std::lock_guard lock(mutex_);
  const CallRole role = call.role();
  if (role == CallRole::allocate || role == CallRole::allocate_async)
    allocations_.add(*allocation_of(call), {});
  if (role == CallRole::free_device || role == CallRole::free_async)
    allocations_.remove(call.argument<Word>(0));
  if (role == CallRole::destroy_context) {
    allocations_ = {};
    writers_.clear();
  }
}

std::optional<KernelLaunch> SmallUploads::as_kernel(const DriverCall& call) {
  if (call.role() != CallRole::copy || call.is_blocking_copy()) return {};
  const std::optional<LinearCopy> copy = linear_copy_of(call);
  Parameters parameters{};
  if (!copy || !is_pageable_upload(*copy) || copy->bytes > parameters.data.size()) return {};

  const std::lock_guard lock(mutex_);
  const auto* allocation = allocations_.find(copy->to);
  if (allocation == nullptr || !allocation->holds({copy->to, copy->to + copy->bytes}) ||
      context_of(copy->to) != current_context()) {
    return {};
  }
  Writer& writer = writers_[current_context()];
  if (writer.uploads <= uploads_before_loading && writer.uploads++ == uploads_before_loading)
    writer.kernel = load_writer();
  if (writer.kernel == nullptr) return {};

  parameters.to = copy->to;
  parameters.bytes = copy->bytes;
  std::memcpy(parameters.data.data(), reinterpret_cast<const void*>(copy->from), copy->bytes);
  static const auto* const offsets = new std::vector<std::size_t>{
      offsetof(Parameters, to), offsetof(Parameters, bytes), offsetof(Parameters, data)};
  return KernelLaunch{writer.kernel,
                      {1, 1, 1},
                      {sizeof parameters.data, 1, 1},
                      0,
                      {reinterpret_cast<const char*>(&parameters), sizeof parameters},
                      offsets,
                      true};
}

}  // namespace warpwise::agent
