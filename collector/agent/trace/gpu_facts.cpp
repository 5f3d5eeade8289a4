#include "collector/agent/trace/gpu_facts.hpp"

#include <array>
#include <atomic>
#include <unordered_map>
#include <vector>

#include "collector/agent/driver.hpp"
#include "collector/agent/spool_writer.hpp"

namespace warpwise::agent {
namespace {

constexpr auto device_attributes =
    std::to_array<std::pair<CUdevice_attribute, std::int32_t DeviceLimits::*>>({
        {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, &DeviceLimits::compute_major},
        {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, &DeviceLimits::compute_minor},
        {CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, &DeviceLimits::sm_count},
        {CU_DEVICE_ATTRIBUTE_WARP_SIZE, &DeviceLimits::warp_size},
        {CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR, &DeviceLimits::threads_per_sm},
        {CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR, &DeviceLimits::blocks_per_sm},
        {CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR, &DeviceLimits::registers_per_sm},
        {CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR,
         &DeviceLimits::shared_bytes_per_sm},
        {CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK, &DeviceLimits::threads_per_block},
        {CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK, &DeviceLimits::shared_bytes_per_block},
        {CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN,
         &DeviceLimits::shared_bytes_per_block_opt_in},
        {CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE, &DeviceLimits::l2_bytes},
        {CU_DEVICE_ATTRIBUTE_ASYNC_ENGINE_COUNT, &DeviceLimits::copy_engines},
        {CU_DEVICE_ATTRIBUTE_CLOCK_RATE, &DeviceLimits::clock_khz},
        {CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE, &DeviceLimits::memory_clock_khz},
        {CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH, &DeviceLimits::memory_bus_bits},
        {CU_DEVICE_ATTRIBUTE_SINGLE_TO_DOUBLE_PRECISION_PERF_RATIO, &DeviceLimits::fp32_per_fp64},
    });

std::atomic<std::uint32_t> unloads;
std::atomic<std::int64_t> stack_limit;
std::atomic<std::int64_t> heap_limit;

void read_limit(CUlimit which, std::atomic<std::int64_t>& limit) {
  std::size_t bytes = 0;
  if (driver().limit(&bytes, which) == CUDA_SUCCESS) limit = static_cast<std::int64_t>(bytes);
}

struct DescribedFunctions {
  std::uint32_t unloads_seen = 0;
  std::unordered_map<void*, spool::TextId> symbols;
};

// A launch takes either kind of handle, and only the driver can tell which it is.
bool get_attribute(void* handle, CUfunction_attribute attribute, std::int32_t& value) {
  const Driver& cuda = driver();
  CUdevice device = 0;
  return cuda.function_attribute(&value, attribute, static_cast<CUfunction>(handle)) ==
             CUDA_SUCCESS ||
         (cuda.kernel_attribute != nullptr && cuda.current_device(&device) == CUDA_SUCCESS &&
          cuda.kernel_attribute(&value, attribute, static_cast<CUkernel>(handle), device) ==
              CUDA_SUCCESS);
}

const char* symbol_of(void* handle) {
  for (const Driver::GetName get_name : {driver().function_name, driver().kernel_name}) {
    const char* name = nullptr;
    if (get_name != nullptr && get_name(&name, handle) == CUDA_SUCCESS) return name;
  }
  return "";
}

}  // namespace

void describe_device(CUdevice device) {
  const Driver& cuda = driver();
  spool::Device record{static_cast<std::uint32_t>(device), 0, {}};
  for (const auto& [attribute, field] : device_attributes) {
    cuda.device_attribute(&(record.limits.*field), attribute, device);
  }
  std::size_t memory = 0;
  cuda.device_memory(&memory, device);
  record.limits.memory_bytes = static_cast<std::int64_t>(memory);
  record.uuid = intern(device_uuid(device));
  std::array<char, 256> name{};
  cuda.device_name(name.data(), name.size() - 1, device);
  thread_log().add(record, name.data());
}

spool::TextId describe_function(void* handle, const char* symbol) {
  auto& described = per_thread<DescribedFunctions>();
  if (const std::uint32_t latest = unloads.load(); described.unloads_seen != latest) {
    described = {latest, {}};
  }
  if (handle == nullptr) return 0;
  const auto [known, added] = described.symbols.try_emplace(handle);
  if (!added) return known->second;
  known->second = intern(symbol != nullptr ? symbol : symbol_of(handle));
  // The traced localMemoryPerThread is 0 even for a kernel with a large stack frame.
  spool::Function record{known->second, 0, 0};
  if (get_attribute(handle, CU_FUNC_ATTRIBUTE_NUM_REGS, record.registers) &&
      get_attribute(handle, CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES, record.local_bytes)) {
    thread_log().add(record);
  }
  read_limit(CU_LIMIT_STACK_SIZE, stack_limit);
  read_limit(CU_LIMIT_MALLOC_HEAP_SIZE, heap_limit);
  return record.symbol;
}

void describe_needs(void* handle, Demands& demands) {
  if (handle == nullptr || !get_attribute(handle, CU_FUNC_ATTRIBUTE_NUM_REGS, demands.registers))
    return;
  get_attribute(handle, CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES, demands.local_bytes);
  get_attribute(handle, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, demands.static_shared_bytes);
  get_attribute(handle, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, demands.thread_limit);
  get_attribute(handle, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                demands.dynamic_shared_limit);
}

void describe_limits(Demands& demands) {
  demands.stack_limit = stack_limit;
  demands.heap_limit = heap_limit;
}

void describe_graph_functions(CUgraph graph) {
  const Driver& cuda = driver();
  std::size_t count = 0;
  if (cuda.graph_nodes(graph, nullptr, &count) != CUDA_SUCCESS || count == 0) return;
  std::vector<CUgraphNode> nodes(count);
  if (cuda.graph_nodes(graph, nodes.data(), &count) != CUDA_SUCCESS) return;
  for (CUgraphNode node : nodes) {
    CUgraphNodeType type = CU_GRAPH_NODE_TYPE_EMPTY;
    cuda.node_type(node, &type);
    if (CUDA_KERNEL_NODE_PARAMS launch{};
        type == CU_GRAPH_NODE_TYPE_KERNEL && cuda.node_kernel(node, &launch) == CUDA_SUCCESS) {
      describe_function(launch.func ? static_cast<void*>(launch.func) : launch.kern, nullptr);
    }
    if (CUgraph child = nullptr;
        type == CU_GRAPH_NODE_TYPE_GRAPH && cuda.node_graph(node, &child) == CUDA_SUCCESS) {
      describe_graph_functions(child);
    }
  }
}

void forget_functions() {
  ++unloads;
}

}  // namespace warpwise::agent
