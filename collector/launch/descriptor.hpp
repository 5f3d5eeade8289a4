#pragma once

#include <unistd.h>

#include <cerrno>
#include <string>
#include <system_error>

namespace warpwise {

class Descriptor {
 public:
  // Takes the result of the call that opened `what`, and throws if that failed.
  Descriptor(int opened, const std::string& what) : number_(opened) {
    if (opened < 0) throw std::system_error(errno, std::generic_category(), what);
  }
  ~Descriptor() { close(number_); }
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;

  int get() const { return number_; }

 private:
  int number_;
};

}  // namespace warpwise
