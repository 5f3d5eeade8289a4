import numpy
from numba import cuda

# numba-cuda still refers to names that recent NumPy has dropped.
for old, new in {"row_stack": "vstack", "trapz": "trapezoid", "in1d": "isin"}.items():
    if not hasattr(numpy, old):
        setattr(numpy, old, getattr(numpy, new))


@cuda.jit
def step(x):
    x[cuda.grid(1)] += 1


x = cuda.to_device(numpy.zeros(256 * 256))
for _ in range(500):
    step[256, 256](x)  # site: step
print(float(x.copy_to_host()[0]))
