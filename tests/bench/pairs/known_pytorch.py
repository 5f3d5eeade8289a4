"""Pairs that were used while the model was written."""

import torch
from timed import FIXED, run
from torch import nn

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
    return graph.replay if FIXED else step, 200, model[0].bias.detach()


def pageable_batches():
    model, x = network(512, 2), torch.randn(8192, 512)
    x = x.pin_memory() if FIXED else x
    total = torch.zeros((), device="cuda")

    @torch.no_grad()
    def step():
        total.add_(model(x.cuda()).mean())

    return step, 60, total


run(globals(), torch.cuda.synchronize, torch.cuda.nvtx.range_push, torch.cuda.nvtx.range_pop)
