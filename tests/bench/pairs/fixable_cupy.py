"""Pairs for the benchmark of the fixes."""

from concurrent.futures import ThreadPoolExecutor

import cupy as cp
import numpy as np
from timed import FIXED, run

relax = cp.RawKernel(
    """extern "C" __global__ void relax(float* x, int work) {
      const int i = blockIdx.x * blockDim.x + threadIdx.x;
      float value = x[i];
      for (int turn = 0; turn < work; ++turn) value = 0.999f * value + 0.001f;
      x[i] = value;
    }""",
    "relax",
)


def threads():
    x = cp.zeros((4, 2048), cp.float32)
    team = ThreadPoolExecutor(len(x))
    cp.cuda.Device().synchronize()

    def task(row):
        with cp.cuda.Stream.ptds if FIXED else cp.cuda.Stream.null as stream:
            for _ in range(4):
                relax((8,), (256,), (row, np.int32(100_000)))
            stream.synchronize()

    return lambda: list(team.map(task, x)), 40, x


def raw_kernels():
    stream = cp.cuda.Stream(non_blocking=True).use()
    x = cp.zeros(4096, cp.float32)
    arguments = (x, np.int32(500))

    def step():
        for _ in range(100):
            relax((16,), (256,), arguments)

    step()
    if not FIXED:
        return step, 200, x
    stream.begin_capture()
    step()
    return stream.end_capture().launch, 200, x


def wait_each_step():
    x = cp.ones(1 << 20)

    def step():
        cp.sin(x, out=x)
        if not FIXED:
            cp.cuda.Stream.null.synchronize()

    return step, 3000, x


run(globals(), cp.cuda.runtime.deviceSynchronize, cp.cuda.nvtx.RangePush, cp.cuda.nvtx.RangePop)
