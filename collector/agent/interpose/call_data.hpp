// The host memory that a call's arguments point to.
#pragma once

#include <optional>
#include <string>

#include "collector/agent/interpose/layer.hpp"

namespace warpwise::agent {

struct HostRegion {
  const char* first = nullptr;
  std::size_t width = 0;
  std::size_t rows = 1;
  std::size_t row_pitch = 0;
  std::size_t slices = 1;
  std::size_t slice_pitch = 0;

  std::size_t bytes() const { return width * rows * slices; }

  template <class Visit>
  void for_each_row(Visit visit) const {
    for (std::size_t slice = 0; slice < slices; ++slice) {
      for (std::size_t row = 0; row < rows; ++row) {
        visit(std::string_view(first + slice * slice_pitch + row * row_pitch, width));
      }
    }
  }
};

// Where a copy from a GPU to the host lands. Nothing for any other copy.
std::optional<HostRegion> readback_of(const DriverCall& copy);

// A launch's arguments, laid out as its kernel sees them. Drivers before CUDA 12.4 do not tell.
std::optional<std::string> parameters_of(const DriverCall& launch);

}  // namespace warpwise::agent
