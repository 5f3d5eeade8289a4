#pragma once

#include <cstdint>
#include <span>

namespace warpwise::agent {

// Copies what the trace keeps of a CUPTI buffer to the spool, names included.
void decode_activities(std::span<std::uint8_t> buffer);

}  // namespace warpwise::agent
