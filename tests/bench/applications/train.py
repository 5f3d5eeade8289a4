"""Trains a ResNet on made-up pictures, which the workers of a data loader prepare.

Usage: train.py [--workers] [--pinned] [--no-item]
"""

import sys

import numpy
import torch
import torchvision
from stopwatch import solving
from torch.cuda import nvtx

BATCH, STEPS, SIDE = 128, 40, 128
MORE_WORKERS, PINNED = "--workers" in sys.argv, "--pinned" in sys.argv


class Pictures(torch.utils.data.Dataset):
    def __len__(self):
        return BATCH * STEPS

    def __getitem__(self, index):
        random = numpy.random.default_rng(index)
        label = index % 10
        picture = random.normal(label / 10, 1, (3, SIDE, SIDE))
        if random.random() < 0.5:
            picture = picture[:, :, ::-1]
        return torch.tensor(picture.clip(-3, 3), dtype=torch.float32), label


def epoch():
    total = 0.0
    for pictures, labels in loader:
        guesses = model(pictures.cuda(non_blocking=PINNED))
        loss = torch.nn.functional.cross_entropy(guesses, labels.cuda(non_blocking=PINNED))
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        total += loss.detach() if "--no-item" in sys.argv else loss.item()
    return float(total) / STEPS


torch.manual_seed(1)
loader = torch.utils.data.DataLoader(
    Pictures(),
    BATCH,
    num_workers=8 if MORE_WORKERS else 2,
    persistent_workers=MORE_WORKERS,
    pin_memory=PINNED,
)
model = torchvision.models.resnet18(num_classes=10).cuda()
optimizer = torch.optim.SGD(model.parameters(), lr=0.01, momentum=0.9)
epoch()
with solving(torch.cuda.synchronize, nvtx.range_push, nvtx.range_pop):
    mean_loss = epoch()
print(f"loss: {mean_loss:.3f}")
