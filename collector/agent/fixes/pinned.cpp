// Makes pageable copies from pinned memory: the buffer itself once it has been reused, and else
// staging. As with the driver, the buffer is the program's again when the call returns.
#include <cstring>
#include <future>

#include "collector/agent/fixes/fix.hpp"
#include "collector/agent/fixes/registered_buffers.hpp"
#include "collector/agent/fixes/staging.hpp"
#include "collector/agent/interpose/call_data.hpp"
#include "collector/launch/signals_blocked.hpp"

namespace warpwise::agent {
namespace {

// One thread copies no faster than the driver, and a few together nearly keep up with the bus.
constexpr std::size_t pieces_at_once = 6;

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
    const CUresult status = stage(*copy, stream);
    // A blocking upload also tells the program that earlier work has ended.
    const bool waits = copy->direction == Direction::to_device && call.is_blocking_copy();
    return status == CUDA_SUCCESS && waits ? await(stream) : status;
  }

  CUresult await(CUstream stream) { return pass_down(own_calls().sync_stream, stream); }

  // One chunk of a copy. The host's part of it may be under way on another thread.
  struct Piece {
    LinearCopy copy;
    Staging::Chunk chunk;
    std::future<CUresult> on_host = {};
  };

  CUresult stage(const LinearCopy& whole, CUstream stream) {
    const bool is_large = whole.bytes > Staging::largest_chunk;
    std::deque<Piece> pieces;
    CUresult status = CUDA_SUCCESS;
    for (std::size_t at = 0; !pieces.empty() || (at < whole.bytes && status == CUDA_SUCCESS);) {
      if (at < whole.bytes && status == CUDA_SUCCESS && pieces.size() < pieces_at_once) {
        const std::size_t bytes = std::min(Staging::largest_chunk, whole.bytes - at);
        Piece piece{{whole.to + at, whole.from + at, bytes, whole.direction}, staging_.take(bytes)};
        status = piece.chunk.memory != nullptr ? begin(piece, stream, is_large)
                                               : CUDA_ERROR_OUT_OF_MEMORY;
        if (piece.on_host.valid()) pieces.push_back(std::move(piece));
        at += bytes;
      } else {
        const CUresult ended = end(pieces.front(), stream);
        if (status == CUDA_SUCCESS) status = ended;
        pieces.pop_front();
      }
    }
    // The timers learn only from this that a large download has ended.
    return status == CUDA_SUCCESS && is_large && whole.direction == Direction::to_host
               ? await(stream)
               : status;
  }

  CUresult begin(Piece& piece, CUstream stream, bool has_helper) {
    const LinearCopy copy = piece.copy;
    const Staging::Chunk& chunk = piece.chunk;
    const bool is_download = copy.direction == Direction::to_host;
    if (is_download) {
      if (const CUresult status =
              pass_down(own_calls().copy_to_host, chunk.memory, copy.from, copy.bytes, stream)) {
        staging_.give_back(chunk);
        return status;
      }
      if (has_helper) driver().record_event(chunk.copied, stream);
    }
    const auto on_host = [=, this] {
      const CUresult status = !is_download ? CUDA_SUCCESS
                              : has_helper ? driver().sync_event(chunk.copied)
                                           : await(stream);
      if (status != CUDA_SUCCESS) return status;
      is_download ? std::memcpy(reinterpret_cast<void*>(copy.to), chunk.memory, copy.bytes)
                  : std::memcpy(chunk.memory, reinterpret_cast<void*>(copy.from), copy.bytes);
      return status;
    };
    std::optional<SignalsBlocked> inherited_by_the_helper;
    if (has_helper) inherited_by_the_helper.emplace();
    piece.on_host = std::async(
        has_helper ? std::launch::async | std::launch::deferred : std::launch::deferred, on_host);
    return CUDA_SUCCESS;
  }

  CUresult end(Piece& piece, CUstream stream) {
    CUresult status = piece.on_host.get();
    if (const LinearCopy& copy = piece.copy; copy.direction == Direction::to_device) {
      status =
          pass_down(own_calls().copy_to_device, copy.to, piece.chunk.memory, copy.bytes, stream);
      driver().record_event(piece.chunk.copied, stream);
    }
    staging_.give_back(piece.chunk);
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
