// The fake driver's kernels, and its graphs, which are chains.
#include <cstring>
#include <utility>

#include "tests/doubles/fake.hpp"

namespace fake {
namespace {

bool is_named(CUfunction function, std::string_view name) {
  return reinterpret_cast<const char*>(function) == name;
}

// Each parameter begins eight bytes after the one before.
std::vector<std::size_t> parameter_sizes(CUfunction function) {
  if (is_named(function, "mix")) return {8, 8, 8, 4};
  return is_named(function, "warpwise_upload") ? std::vector<std::size_t>{8, 8, 256}
                                               : std::vector<std::size_t>{8};
}

using Node = std::function<void(CUstream)>;
using Graph = std::vector<Node>;

Graph& graph_of(void* handle) {
  return *static_cast<Graph*>(handle);
}

// A node's handle is its place, from 1.
CUresult add(CUgraphNode* node, CUgraph graph, const CUgraphNode* after, std::size_t dependencies,
             Node work) {
  Graph& nodes = graph_of(graph);
  if (nodes.size() != (dependencies == 0 ? 0 : reinterpret_cast<std::size_t>(*after)))
    return CUDA_ERROR_INVALID_VALUE;
  nodes.push_back(std::move(work));
  return answer(node, reinterpret_cast<CUgraphNode>(nodes.size()), CUDA_SUCCESS);
}

Node node_of(const CUDA_KERNEL_NODE_PARAMS& launch) {
  return [kernel = Kernel(launch.func, launch.gridDimX, launch.blockDimX, launch.kernelParams)](
             CUstream stream) { kernel.run(stream, 0, 1); };
}

}  // namespace

Kernel::Kernel(CUfunction its_function, unsigned its_grid, unsigned its_block, void** parameters)
    : function(its_function), grid(its_grid), block(its_block) {
  if (parameters == nullptr) return;
  if (is_named(function, "warpwise_upload")) {
    values.to = *static_cast<unsigned**>(parameters[0]);
    uploaded.assign(static_cast<char*>(parameters[2]), *static_cast<std::size_t*>(parameters[1]));
    return;
  }
  for (char* value = reinterpret_cast<char*>(&values);
       const std::size_t size : parameter_sizes(function))
    std::memcpy(std::exchange(value, value + 8), *parameters++, size);
}

void Kernel::run(CUstream stream, std::uint32_t correlation, std::uint32_t graph) const {
  if (!uploaded.empty()) {
    occupy(stream, 0, [*this] { std::memcpy(values.to, uploaded.data(), uploaded.size()); });
  } else if (values.to != nullptr) {
    occupy(stream, values.nanoseconds, [*this] {
      const unsigned* const from =
          values.add == ~0U ? *reinterpret_cast<unsigned* const*>(values.from) : values.from;
      for (unsigned i = 0; i < grid * block; ++i) values.to[i] = 3 * from[i] + values.add;
    });
  } else if (values.nanoseconds > 0) {
    occupy(stream, values.nanoseconds);
  }
  trace_kernel(*this, correlation, graph);
}

}  // namespace fake

using namespace fake;

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

CUresult cuFuncGetParamInfo(CUfunction function, std::size_t index, std::size_t* offset,
                            std::size_t* size) {
  if (index >= parameter_sizes(function).size()) return CUDA_ERROR_INVALID_VALUE;
  *offset = 8 * index;
  return answer(size, parameter_sizes(function)[index], CUDA_SUCCESS);
}
CUresult cuKernelGetParamInfo(CUkernel, std::size_t, std::size_t*, std::size_t*) {
  return CUDA_ERROR_INVALID_HANDLE;
}
CUresult cuKernelGetFunction(CUfunction*, CUkernel) {
  return CUDA_ERROR_INVALID_HANDLE;
}

CUresult cuGraphCreate(CUgraph* graph, unsigned) {
  return answer(graph, reinterpret_cast<CUgraph>(new Graph), CUDA_SUCCESS);
}
CUresult cuGraphDestroy(CUgraph graph) {
  delete &graph_of(graph);
  return CUDA_SUCCESS;
}
CUresult cuGraphExecDestroy(CUgraphExec graph) {
  delete &graph_of(graph);
  return CUDA_SUCCESS;
}
CUresult cuGraphAddKernelNode(CUgraphNode* node, CUgraph graph, const CUgraphNode* after,
                              std::size_t dependencies, const CUDA_KERNEL_NODE_PARAMS* launch) {
  return add(node, graph, after, dependencies, node_of(*launch));
}
CUresult cuGraphAddMemsetNode(CUgraphNode* node, CUgraph graph, const CUgraphNode* after,
                              std::size_t dependencies, const CUDA_MEMSET_NODE_PARAMS* row,
                              CUcontext) {
  return add(node, graph, after, dependencies, [set = *row](CUstream stream) {
    set.elementSize == 1
        ? cuMemsetD8Async(set.dst, static_cast<unsigned char>(set.value), set.width, stream)
        : cuMemsetD32Async(set.dst, set.value, set.width, stream);
  });
}
CUresult cuGraphAddMemcpyNode(CUgraphNode* node, CUgraph graph, const CUgraphNode* after,
                              std::size_t dependencies, const CUDA_MEMCPY3D* row, CUcontext) {
  return add(node, graph, after, dependencies, [copy = *row](CUstream stream) {
    cuMemcpyDtoDAsync(copy.dstDevice, copy.srcDevice, copy.WidthInBytes, stream);
  });
}
CUresult cuGraphInstantiateWithFlags(CUgraphExec* executable, CUgraph graph, unsigned long long) {
  if (setting("FAKE_NO_GRAPHS", 0) != 0) return CUDA_ERROR_NOT_SUPPORTED;
  return answer(executable, reinterpret_cast<CUgraphExec>(new Graph(graph_of(graph))),
                CUDA_SUCCESS);
}
CUresult cuGraphExecKernelNodeSetParams(CUgraphExec graph, CUgraphNode node,
                                        const CUDA_KERNEL_NODE_PARAMS* launch) {
  graph_of(graph).at(reinterpret_cast<std::size_t>(node) - 1) = node_of(*launch);
  return CUDA_SUCCESS;
}
CUresult cuGraphLaunch(CUgraphExec graph, CUstream stream) {
  for (const Node& node : graph_of(graph)) node(stream);
  return CUDA_SUCCESS;
}

}  // extern "C"
// NOLINTEND(readability-identifier-naming)
