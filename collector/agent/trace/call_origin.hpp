#pragma once

#include "collector/spool/format.hpp"

namespace warpwise::agent {

// Where the calling thread is in the program: its native stack and, under Python, its line.
spool::Origin capture_origin();

}  // namespace warpwise::agent
