"""Grows Gray-Scott patterns with CuPy."""

import cupy
from cupy.cuda import nvtx
from stopwatch import solving

SIDE, STEPS = 1024, 1000
FEED, KILL = 0.035, 0.060


def laplacian(field):
    return (
        cupy.roll(field, 1, 0)
        + cupy.roll(field, -1, 0)
        + cupy.roll(field, 1, 1)
        + cupy.roll(field, -1, 1)
        - 4 * field
    )


def simulate(steps):
    u, v = cupy.ones((SIDE, SIDE)), cupy.zeros((SIDE, SIDE))
    u[500:520, 500:530], v[500:520, 500:530] = 0.5, 0.25
    frames = []
    for step in range(steps):
        reaction = u * v * v
        u = u + 0.16 * laplacian(u) - reaction + FEED * (1 - u)
        v = v + 0.08 * laplacian(v) + reaction - (FEED + KILL) * v
        if not cupy.isfinite(v).all():
            raise FloatingPointError(f"diverged at step {step}")
        if step % 50 == 0:
            frames.append(v.get())
    return frames


simulate(2)
with solving(cupy.cuda.runtime.deviceSynchronize, nvtx.RangePush, nvtx.RangePop):
    movie = simulate(STEPS)
print(f"mass: {movie[-1].sum():.6e}")
