// What the parts of the fake driver share.
#pragma once

#include <cuda.h>

#include <cstdint>
#include <cstdlib>
#include <string>

namespace fake {

inline int setting(const char* name, int otherwise) {
  const char* value = std::getenv(name);
  return value != nullptr ? std::stoi(value) : otherwise;
}

template <class Target, class Value, class Status>
Status answer(Target* target, Value value, Status status) {
  *target = static_cast<Target>(value);
  return status;
}

void occupy(CUstream stream, std::int64_t nanoseconds);
void await(CUstream stream);
void await_all();

}  // namespace fake
