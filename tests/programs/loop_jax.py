import os

os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"

import jax

step = jax.jit(lambda x: x + 1)
x = jax.numpy.zeros(1000)
for _ in range(500):
    x = step(x)  # site: step
print(float(x[0]))
