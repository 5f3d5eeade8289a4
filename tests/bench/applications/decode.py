"""Decodes token by token with a small transformer and a key-value cache. Usage: decode.py [--graph]"""

import sys

import torch
from stopwatch import solving
from torch import nn
from torch.cuda import nvtx

LAYERS, WIDTH, HEADS, VOCABULARY, TOKENS, END = 12, 1024, 16, 32000, 200, 0


class Layer(nn.Module):
    def __init__(self):
        super().__init__()
        self.before_attention, self.before_mlp = nn.LayerNorm(WIDTH), nn.LayerNorm(WIDTH)
        self.qkv, self.out = nn.Linear(WIDTH, 3 * WIDTH), nn.Linear(WIDTH, WIDTH)
        self.mlp = nn.Sequential(
            nn.Linear(WIDTH, 4 * WIDTH), nn.GELU(), nn.Linear(4 * WIDTH, WIDTH)
        )
        self.register_buffer("cache", torch.zeros(2, 1, HEADS, TOKENS, WIDTH // HEADS))

    def forward(self, x, position, seen):
        qkv = self.qkv(self.before_attention(x)).view(3, 1, HEADS, 1, -1)
        self.cache.index_copy_(3, position, qkv[1:])
        attended = nn.functional.scaled_dot_product_attention(qkv[0], *self.cache, attn_mask=seen)
        x = x + self.out(attended.reshape(1, WIDTH))
        return x + self.mlp(self.before_mlp(x))


class Decoder(nn.Module):
    def __init__(self):
        super().__init__()
        self.words, self.places = nn.Embedding(VOCABULARY, WIDTH), nn.Embedding(TOKENS, WIDTH)
        self.layers = nn.ModuleList(Layer() for _ in range(LAYERS))
        self.head = nn.Linear(WIDTH, VOCABULARY)

    def forward(self, token, position):
        """Replaces both arguments by the next ones."""
        seen = (torch.arange(TOKENS) <= position).view(1, 1, 1, TOKENS)
        x = self.words(token) + self.places(position)
        for layer in self.layers:
            x = layer(x, position, seen)
        token.copy_(self.head(x).argmax(-1))
        position += 1


def generate(step, count):
    token.fill_(1)
    position.zero_()
    text = []
    while len(text) < count and END not in text[-1:]:
        step()
        text.append(token.item())
    return text


def next_token():
    model(token, position)


torch.manual_seed(1)
torch.set_grad_enabled(False)
torch.set_default_device("cuda")
model = Decoder().half()
token, position = torch.ones(1, dtype=torch.long), torch.zeros(1, dtype=torch.long)
generate(next_token, 3)
step = next_token
if "--graph" in sys.argv:
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        next_token()
    step = graph.replay
with solving(torch.cuda.synchronize, nvtx.range_push, nvtx.range_pop):
    tokens = generate(step, TOKENS)
print(len(tokens), "tokens, sum", sum(tokens))
