"""Pairs that were used while the model was written. Usage: PAIR [--fixed]"""

import sys

import torch
from torch import nn

FIXED = "--fixed" in sys.argv
torch.manual_seed(0)


def network(width, depth):
    layers = [m for _ in range(depth) for m in (nn.Linear(width, width), nn.Tanh())]
    return nn.Sequential(*layers).cuda()


def small_training():
    model, x = network(128, 4), torch.randn(32, 128, device="cuda")
    optimizer = torch.optim.SGD(model.parameters(), lr=0.01)

    def step():
        optimizer.zero_grad()
        model(x).square().mean().backward()
        optimizer.step()

    with torch.cuda.stream(torch.cuda.Stream()):
        for _ in range(3):
            step()
        torch.cuda.synchronize()
    if FIXED:
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph):
            step()
    return graph.replay if FIXED else step, 200, model[0].bias


def pageable_batches():
    model, x = network(512, 2), torch.randn(8192, 512)
    x = x.pin_memory() if FIXED else x
    total = torch.zeros((), device="cuda")

    @torch.no_grad()
    def step():
        total.add_(model(x.cuda()).mean())

    return step, 60, total


step, steps, result = globals()[sys.argv[1]]()
for _ in range(5):
    step()
torch.cuda.synchronize()
with torch.cuda.nvtx.range("solve"):
    for _ in range(steps):
        step()
    torch.cuda.synchronize()
print(result.sum().item())
