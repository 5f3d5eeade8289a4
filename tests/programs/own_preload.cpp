// A user's own preload, which finds the function that it wraps with RTLD_NEXT.
#include <dlfcn.h>

#include <cstdio>

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int cuCtxSynchronize() {
  std::puts("wrapped");
  const auto next = reinterpret_cast<int (*)()>(dlsym(RTLD_NEXT, "cuCtxSynchronize"));
  return next != cuCtxSynchronize ? next() : 1;
}

// Loaded after the layer, only a look-up made in this library's name gets past this function.
extern "C" int finds_itself_next() {
  return dlsym(RTLD_NEXT, "finds_itself_next") != nullptr ? 1 : 0;
}
