// Why a launch or an allocation failed: what it asked for, and the limits at that moment.
#pragma once

#include <cupti_callbacks.h>

#include "collector/agent/trace/api_catalog.hpp"
#include "collector/spool/format.hpp"

namespace warpwise::agent {

// A kernel that faults is reported by a later call, when the driver answers no more questions.
// So each thread remembers its latest launches until it has seen them finish.
void remember_launch(ApiRole role, const void* parameters, spool::TextId symbol,
                     std::uint32_t correlation);
void forget_launches();

void describe_failure(ApiRole role, const CUpti_CallbackData& data, int status,
                      std::uint32_t correlation);

void describe_machine_code(std::string_view cubin);

}  // namespace warpwise::agent
