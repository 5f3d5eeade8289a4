#pragma once

#include "workloads/small_kernels/plates.hpp"

// A step as three loops, each turned into a kernel. Each function launches one for one plate.
namespace workloads::small_kernels {

void launch_average(const Plates& plate);
void launch_add_source(const Plates& plate);
void launch_copy_back(const Plates& plate);

}  // namespace workloads::small_kernels
