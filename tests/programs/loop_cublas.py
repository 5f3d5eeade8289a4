import cupy
from cupy import cublas

identity, ones, x = cupy.eye(64), cupy.ones(64), cupy.zeros(64)
for _ in range(500):
    x = identity @ (identity @ identity) @ x
    cublas.axpy(1, ones, x)
print(float(x[0]))
