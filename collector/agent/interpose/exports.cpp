// The symbols by which a preloaded layer comes between a program and the driver. This file must not
// see cuda.h, which declares them with their real parameters.
#include <dlfcn.h>

#include "collector/agent/guest.hpp"
#include "collector/agent/interpose/hook.hpp"

namespace warpwise::agent {
namespace {

void* hooked_dlsym(void* library, const char* symbol) noexcept {
  void* const real = system_dlsym()(library, symbol);
  return real != nullptr ? stand_in(hook_for_symbol(symbol, real)) : nullptr;
}

// A search that is not tied to one library finds the exports below by itself.
Dlsym dlsym_for(void* library, const char* symbol) {
  const bool hooked = library != RTLD_DEFAULT && library != RTLD_NEXT &&
                      hook_for_symbol(symbol, nullptr).api != nullptr;
  return hooked ? hooked_dlsym : system_dlsym();
}

}  // namespace
}  // namespace warpwise::agent

using namespace warpwise::agent;

#pragma GCC visibility push(default)

// Must compile to a jump: the system's dlsym reads from its return address who is asking.
extern "C" void* dlsym(void* library, const char* symbol) noexcept {
  return dlsym_for(library, symbol)(library, symbol);
}

#define EXPORT(symbol)                                                                          \
  extern "C" int symbol(Word a, Word b, Word c, Word d, Word e, Word f, Word g, Word h, Word i, \
                        Word j, Word k) {                                                       \
    static const Hook hook = hook_in_driver(#symbol);                                           \
    return dispatch(hook, {a, b, c, d, e, f, g, h, i, j, k});                                   \
  }
#define API(name, version, role) EXPORT(name##version)
#define STREAM_API(name, version, per_thread, role, stream) \
  EXPORT(name##version) EXPORT(name##version##per_thread)
#include "collector/agent/interpose/apis.inc"

#pragma GCC visibility pop
