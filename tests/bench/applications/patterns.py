"""Grows Gray-Scott patterns with CuPy. Usage: patterns.py [--fuse] [--graph]"""

import sys

import cupy
from cupy.cuda import nvtx
from stopwatch import solving

SIDE, FRAMES, STEPS_A_FRAME = 1024, 20, 50
FEED, KILL = 0.035, 0.060


def neighbours(field):
    return [cupy.roll(field, shift, axis) for axis in (0, 1) for shift in (1, -1)]


def react(u, v, u1, u2, u3, u4, v1, v2, v3, v4):
    reaction = u * v * v
    return (
        u + 0.16 * (u1 + u2 + u3 + u4 - 4 * u) - reaction + FEED * (1 - u),
        v + 0.08 * (v1 + v2 + v3 + v4 - 4 * v) + reaction - (FEED + KILL) * v,
    )


def check(v):
    if not cupy.isfinite(v).all():
        raise FloatingPointError("diverged")


def advance(state):
    u, v = state
    for _ in range(STEPS_A_FRAME):
        u, v = react(u, v, *neighbours(u), *neighbours(v))
        if len(sys.argv) == 1:
            check(v)
    state[0], state[1] = u, v


def simulate(frames):
    state = cupy.stack([cupy.ones((SIDE, SIDE)), cupy.zeros((SIDE, SIDE))])
    state[0, 500:520, 500:530], state[1, 500:520, 500:530] = 0.5, 0.25
    graph = None
    if "--graph" in sys.argv and frames > 1:
        stream.begin_capture()
        advance(state)
        graph = stream.end_capture()
    movie = []
    for _ in range(frames):
        graph.launch() if graph else advance(state)
        check(state[1])
        movie.append(state[1].get())
    return movie


if "--fuse" in sys.argv:
    react = cupy.fuse(react)
with cupy.cuda.Stream() as stream:
    simulate(1)
    with solving(stream.synchronize, nvtx.RangePush, nvtx.RangePop):
        last = simulate(FRAMES)[-1]
print(f"mass: {last.sum():.6e}")
