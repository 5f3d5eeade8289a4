"""Trains a small network, with data-loader workers forked after CUDA has started."""

import sys

import torch

torch.manual_seed(0)
model = torch.nn.Sequential(
    torch.nn.Linear(64, 128), torch.nn.ReLU(), torch.nn.Linear(128, 1)
).cuda()
optimizer = torch.optim.Adam(model.parameters())
data = torch.utils.data.TensorDataset(torch.randn(64, 64), torch.randn(64, 1))
loader = torch.utils.data.DataLoader(data, batch_size=32, num_workers=2)
batches = [(x.cuda(), y.cuda()) for x, y in loader]


def train(steps):
    for step in range(steps):
        x, y = batches[step % len(batches)]
        with torch.cuda.nvtx.range("step"):
            optimizer.zero_grad()
            loss = torch.nn.functional.mse_loss(model(x), y)  # site: forward
            loss.backward()
            optimizer.step()
    return loss.item()


train(5)
if "--profile" in sys.argv:
    with torch.profiler.profile():
        train(5)
with torch.cuda.nvtx.range("train"):
    print(repr(train(200)))
