import cupy

x = cupy.zeros(1000)
for _ in range(500):
    x += 1  # site: step
print(float(x[0]))
