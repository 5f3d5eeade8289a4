#pragma once

#include "collector/spool/format.hpp"

namespace warpwise::agent {

// The innermost line of the user's Python code on this thread, outside installed packages.
// Empty where the thread runs no Python, or a version whose frames are not known.
spool::SourceLine current_python_line();

}  // namespace warpwise::agent
