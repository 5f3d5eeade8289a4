// What `warpwise inspect` makes of compiled kernels.
#pragma once

#include <set>

#include "analysis/model/occupancy.hpp"
#include "analysis/stats/table.hpp"
#include "collector/store/compiled_kernel.hpp"

namespace warpwise {

// Why a kernel has private memory outside its registers.
enum class LocalUse { arrays, spills, heap, calls };

template <>
struct Labels<LocalUse> {
  static constexpr std::array texts{"arrays", "spills", "heap", "calls"};
};

struct InspectedKernel : CompiledKernel {
  std::string file;
  std::int32_t block = 0;
  std::optional<Occupancy> occupancy;  // Nothing for an architecture that is not known.
  std::set<LocalUse> uses;
  std::string place;  // The line with the most accesses to its arrays and spills.

  // `threads` is the size of a block, or 0 for the kernel's launch bounds or a common size.
  InspectedKernel(CompiledKernel kernel, std::string binary, std::int32_t threads);
};

// The most stack first, then the most registers. Copies from several source files stand once.
void put_in_order(std::vector<InspectedKernel>& kernels);

StatsTable table_of(const std::vector<InspectedKernel>& kernels);

// A condition of --fail-on, such as "spills" or "registers>128".
class KernelGate {
 public:
  // Throws, listing the conditions, if it is none of them.
  explicit KernelGate(const std::string& condition);

  const std::string& text() const { return text_; }

  // Throws if that cannot be known.
  bool is_met_by(const InspectedKernel& kernel) const;

 private:
  std::string text_;
  std::string quantity_;
  double limit_ = 0;
};

}  // namespace warpwise
