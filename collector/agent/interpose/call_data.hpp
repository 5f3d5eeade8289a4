// What a call's arguments say.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "collector/agent/interpose/address_ranges.hpp"
#include "collector/agent/interpose/layer.hpp"
#include "collector/store/kinds.hpp"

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

struct LinearCopy {
  Word to = 0;
  Word from = 0;
  std::size_t bytes = 0;
  Direction direction{};

  bool operator==(const LinearCopy&) const = default;

  // Of a copy to or from a device.
  AddressRange host_side() const {
    const Word begin = direction == Direction::to_device ? from : to;
    return {begin, begin + bytes};
  }
};

// Nothing for a copy with rows, an array or a named peer.
std::optional<LinearCopy> linear_copy_of(const DriverCall& copy);

// The driver has never heard of pageable memory, and gives 0 for it.
unsigned memory_type_of(Word address);
CUcontext context_of(Word address);
bool is_only_on_device(Word address);  // Neither pinned nor managed.

bool is_pageable_upload(const LinearCopy& copy);

// What a successful call has allocated, reserved or pinned.
std::optional<AddressRange> allocation_of(const DriverCall& call);

// Where each of a kernel's arguments begins. It lives as long as the process.
using ParameterOffsets = const std::vector<std::size_t>*;

struct KernelLaunch {
  void* kernel = nullptr;  // A CUfunction or a CUkernel.
  std::array<unsigned, 3> grid{};
  std::array<unsigned, 3> block{};
  unsigned shared_bytes = 0;
  std::string parameters;  // Laid out as the kernel sees them.
  ParameterOffsets offsets = nullptr;
  bool is_plain = false;  // Neither cooperative nor with attributes.

  bool operator==(const KernelLaunch&) const = default;
};

// Nothing if its arguments are unknown. Drivers before CUDA 12.4 never tell them. Later ones are
// asked only once a launch has succeeded, and so has loaded the kernel.
std::optional<KernelLaunch> kernel_launch_of(const DriverCall& launch, bool has_run = false);

}  // namespace warpwise::agent
