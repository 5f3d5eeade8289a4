#include "collector/agent/interpose/hook.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <atomic>
#include <tuple>
#include <utility>

#include "collector/agent/interpose/layer.hpp"

namespace warpwise::agent {
namespace {

constexpr DriverApi apis[] = {
#define API(name, version, role) {#name, #name #version, CallRole::role, no_stream},
#define STREAM_API(name, version, per_thread, role, stream) \
  {#name, #name #version, CallRole::role, stream},
#include "collector/agent/interpose/apis.inc"
};

// Room for each function in both of its forms, at two addresses.
constexpr std::size_t most_hooks = 4 * std::size(apis);

// No lock, which a fork could leave held. Two threads may fill two slots with the same hook.
struct Slot {
  Hook hook;
  std::atomic<bool> filled;
};
std::array<Slot, most_hooks> slots;
std::atomic<std::size_t> slots_taken;

template <std::size_t slot, class... Words>
int through_slot(Words... words) {
  return dispatch(slots[slot].hook, {words...});
}

template <std::size_t... slot>
constexpr std::array<DriverFunction, most_hooks> make_stand_ins(std::index_sequence<slot...>) {
  return {through_slot<slot>...};
}
constexpr auto stand_ins = make_stand_ins(std::make_index_sequence<most_hooks>());

Hook find_hook(std::string_view wanted, std::string_view DriverApi::*key, void* real,
               bool per_thread_default) {
  const DriverApi* api = std::ranges::find(apis, wanted, key);
  return {api != std::end(apis) ? api : nullptr, reinterpret_cast<DriverFunction>(real),
          per_thread_default};
}

// The runtime, static too, gets every other function of the driver from this one.
int look_up(const Hook& hook, const Arguments& arguments) {
  const int status = std::apply(hook.real, arguments);
  const auto* name = reinterpret_cast<const char*>(arguments[0]);
  auto* function = reinterpret_cast<void**>(arguments[1]);
  if (status != CUDA_SUCCESS || name == nullptr || function == nullptr || *function == nullptr)
    return status;
  Hook found = find_hook(name, &DriverApi::name, *function,
                         (arguments[3] & CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM) != 0);
  if (found.api == nullptr) return status;
  // Only the version tells whether it takes a context.
  if (found.api->role == CallRole::sync_context && static_cast<int>(arguments[2]) >= 13000)
    found = hook_for_symbol("cuCtxSynchronize_v2", *function);
  *function = stand_in(found);
  return status;
}

}  // namespace

Hook hook_for_symbol(std::string_view symbol, void* real) {
  const bool per_thread_default = symbol.ends_with("_ptsz") || symbol.ends_with("_ptds");
  if (per_thread_default) symbol.remove_suffix(std::string_view("_ptsz").size());
  return find_hook(symbol, &DriverApi::symbol, real, per_thread_default);
}

Hook hook_in_driver(const char* symbol) {
  void* const library = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
  return hook_for_symbol(symbol, library != nullptr ? system_dlsym()(library, symbol) : nullptr);
}

void* stand_in(const Hook& hook) {
  for (std::size_t slot = 0; slot < most_hooks; ++slot) {
    const Hook& known = slots[slot].hook;
    if (slots[slot].filled && known.real == hook.real && known.api == hook.api &&
        known.per_thread_default == hook.per_thread_default) {
      return reinterpret_cast<void*>(stand_ins[slot]);
    }
  }
  const std::size_t slot = slots_taken++;
  if (slot >= most_hooks) return reinterpret_cast<void*>(hook.real);
  slots[slot].hook = hook;
  slots[slot].filled = true;
  return reinterpret_cast<void*>(stand_ins[slot]);
}

int dispatch(const Hook& hook, const Arguments& arguments) {
  if (hook.real == nullptr) return CUDA_ERROR_NOT_INITIALIZED;
  return hook.api->role == CallRole::look_up ? look_up(hook, arguments)
                                             : Layer::current().pass(hook, arguments);
}

}  // namespace warpwise::agent
