// The launches are captured once and replayed a hundred at a time. The host drops out; the GPU
// still drains and refills between one kernel and the next.

#include "workloads/common/device.hpp"
#include "workloads/common/errors.hpp"
#include "workloads/small_kernels/relax.hpp"
#include "workloads/small_kernels/rungs.hpp"

namespace workloads::small_kernels {
namespace {

using Graph = Owned<cudaGraph_t, cudaGraphDestroy>;
using ExecutableGraph = Owned<cudaGraphExec_t, cudaGraphExecDestroy>;

constexpr int steps_per_graph = 100;
static_assert(steps_per_graph % 2 == 0, "a replay must end in the buffer that it starts from");

void launch_steps(Plates& plates, int steps, cudaStream_t stream) {
  for (int step = 0; step < steps; ++step) {
    launch_relax(plates, Spread::thread_a_cell, stream);
    plates.swap();
  }
}

ExecutableGraph capture_steps(Plates plates, cudaStream_t stream) {
  cudaGraph_t captured = nullptr;
  CUDA_CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeThreadLocal));
  launch_steps(plates, steps_per_graph, stream);
  CUDA_CHECK(cudaStreamEndCapture(stream, &captured));
  const Graph graph(captured);

  cudaGraphExec_t executable = nullptr;
  CUDA_CHECK(cudaGraphInstantiate(&executable, graph.get(), 0));
  return ExecutableGraph(executable);
}

}  // namespace

void run_graph(Problem& problem, Trial& trial) {
  const Stream stream = make_stream();
  const ExecutableGraph graph = capture_steps(problem.plates, stream.get());
  trial.warm_up_count = steps_per_graph;  // The first launch uploads the graph.
  trial.measure([&](int steps) {
    for (int replay = 0; replay < steps / steps_per_graph; ++replay) {
      CUDA_CHECK(cudaGraphLaunch(graph.get(), stream.get()));
    }
    launch_steps(problem.plates, steps % steps_per_graph, stream.get());
  });
}

}  // namespace workloads::small_kernels
