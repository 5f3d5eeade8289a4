#pragma once

#include "workloads/common/trial.hpp"
#include "workloads/dispatcher/jobs.hpp"

namespace workloads::dispatcher {

using Rung = void(Jobs& jobs, int threads, Trial& trial);

Rung run_legacy, run_single, run_per_thread, run_streams, run_batched;

}  // namespace workloads::dispatcher
