#include "collector/record/failure_table.hpp"

#include "collector/binary/names.hpp"

namespace warpwise {

void FailureTable::finish(RunBuilder& run, GpuObjects& objects, const CallLinker& calls) {
  for (const auto& [record, symbol] : failures_) {
    const KernelNeeds& needs = needs_[record.symbol];
    Failure failure{record.demands,
                    calls.find(record.correlation),
                    calls.find(record.launch_correlation),
                    record.context != 0 ? objects.context(record.context) : Id<Context>(),
                    run.strings.intern(kernel_name(demangle(symbol))),
                    record.kind,
                    needs.uses_heap,
                    needs.calls_functions};
    // The driver knows nothing of a kernel that it could not load, or that has faulted.
    if (failure.local_bytes == 0)
      failure.local_bytes = static_cast<std::int32_t>(needs.stack_bytes);
    if (failure.call) run.trace.add(failure);
  }
}

}  // namespace warpwise
