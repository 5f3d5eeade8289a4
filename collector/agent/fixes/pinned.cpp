// Makes pageable copies from pinned memory: the buffer itself once it has been reused, and else
// staging. As with the driver, the buffer is the program's again when the call returns.
#include <cstring>

#include "collector/agent/fixes/fix.hpp"
#include "collector/agent/fixes/registered_buffers.hpp"
#include "collector/agent/fixes/staging.hpp"
#include "collector/agent/interpose/call_data.hpp"

namespace warpwise::agent {
namespace {

class Pinned final : public Fix {
 public:
  Pinned() : Fix(BinaryFix::pinned) { explain("No plain copy used pageable memory."); }

  CUresult intercept(const DriverCall& call) noexcept override {
    buffers_.release_freed();
    const CallRole role = call.role();
    if (role == CallRole::copy) return pass_copy(call);
    if (role == CallRole::pin) buffers_.release(*allocation_of(call));
    if (role == CallRole::unknown_work) buffers_.release_for_good();
    if (role == CallRole::destroy_context) {
      buffers_.release(all_addresses);
      staging_.clear();
    }
    return call.proceed();
  }

 private:
  CUresult pass_copy(const DriverCall& call) {
    const std::optional<LinearCopy> copy = linear_copy_of(call);
    const bool crosses =
        copy && (copy->direction == Direction::to_device || copy->direction == Direction::to_host);
    if (!crosses || Layer::is_capture_open()) {
      if (!copy || copy->direction != Direction::on_device) buffers_.release_for_good();
      return call.proceed();
    }
    const AddressRange host = copy->host_side();
    if (host.begin == 0 || host.bytes() == 0 ||
        (!buffers_.find(host) && memory_type_of(host.begin) != 0)) {
      return call.proceed();
    }
    count_changed();
    explain("");
    CUstream const stream = call.stream();
    if (const auto registration = buffers_.use(host)) {
      const CUresult status = call.proceed();
      return status == CUDA_SUCCESS && !call.is_blocking_copy() ? await(stream) : status;
    }
    if (copy->direction == Direction::to_host) return download(*copy, stream);
    const CUresult status = upload(*copy, stream);
    // A blocking upload also tells the program that earlier work has ended.
    return status == CUDA_SUCCESS && call.is_blocking_copy() ? await(stream) : status;
  }

  CUresult await(CUstream stream) { return pass_down(own_calls().sync_stream, stream); }

  // The host fills one chunk while the GPU takes another.
  CUresult upload(const LinearCopy& copy, CUstream stream) {
    CUresult status = CUDA_SUCCESS;
    for (std::size_t at = 0; at < copy.bytes && status == CUDA_SUCCESS;
         at += Staging::largest_chunk) {
      const std::size_t bytes = std::min(Staging::largest_chunk, copy.bytes - at);
      const Staging::Chunk chunk = staging_.take(bytes);
      if (chunk.memory == nullptr) return CUDA_ERROR_OUT_OF_MEMORY;
      std::memcpy(chunk.memory, reinterpret_cast<const char*>(copy.from + at), bytes);
      status = pass_down(own_calls().copy_to_device, copy.to + at, chunk.memory, bytes, stream);
      driver().record_event(chunk.copied, stream);
      staging_.give_back(chunk);
    }
    return status;
  }

  CUresult download(const LinearCopy& copy, CUstream stream) {
    CUresult status = CUDA_SUCCESS;
    Staging::Chunk arriving;
    std::size_t delivered = 0;
    const auto deliver = [&](bool is_last) {
      if (arriving.memory == nullptr) return;
      const CUresult waited = is_last ? await(stream) : driver().sync_event(arriving.copied);
      if (status == CUDA_SUCCESS) status = waited;
      const std::size_t bytes = std::min(Staging::largest_chunk, copy.bytes - delivered);
      if (status == CUDA_SUCCESS)
        std::memcpy(reinterpret_cast<char*>(copy.to + delivered), arriving.memory, bytes);
      delivered += bytes;
      staging_.give_back(arriving);
    };
    for (std::size_t at = 0; at < copy.bytes && status == CUDA_SUCCESS;
         at += Staging::largest_chunk) {
      const std::size_t bytes = std::min(Staging::largest_chunk, copy.bytes - at);
      const Staging::Chunk next = staging_.take(bytes);
      status = next.memory == nullptr ? CUDA_ERROR_OUT_OF_MEMORY
                                      : pass_down(own_calls().copy_to_host, next.memory,
                                                  copy.from + at, bytes, stream);
      if (status == CUDA_SUCCESS && at + bytes < copy.bytes)
        driver().record_event(next.copied, stream);
      deliver(false);
      arriving = next;
    }
    deliver(true);
    return status;
  }

  RegisteredBuffers buffers_;
  Staging staging_;
};

}  // namespace

std::unique_ptr<Unit> make_pinned() {
  return std::make_unique<Pinned>();
}

}  // namespace warpwise::agent
