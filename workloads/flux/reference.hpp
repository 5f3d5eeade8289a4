#pragma once

#include "workloads/flux/mesh.hpp"

namespace workloads::flux {

/// Compares a few small boxes of a device mesh that has taken `steps` with the same on the CPU.
void check_samples(const Mesh& mesh, int steps);

}  // namespace workloads::flux
