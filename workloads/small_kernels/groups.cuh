#pragma once

// CUDA 12's header narrows a size, and nvcc does not treat it as a system header.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wconversion"
#include <cooperative_groups.h>
#pragma GCC diagnostic pop
