#pragma once

#include "collector/spool/format.hpp"

namespace warpwise::agent {

// The innermost lines of the user's Python code on this thread, outside installed packages.
// None where the thread runs no Python, or a version whose frames are not known.
spool::TextId current_python_lines();

}  // namespace warpwise::agent
