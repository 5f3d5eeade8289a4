"""Calls the driver from Python with the interpreter lock released, as the frameworks do."""

import ctypes
import functools
import threading

cuda = ctypes.CDLL("libcuda.so.1")
context = ctypes.c_void_p()
cuda.cuInit(0)
cuda.cuDevicePrimaryCtxRetain(ctypes.byref(context), 0)


@functools.singledispatch
def größe(count):
    cuda.cuCtxSetCurrent(context)
    for _ in range(count):
        cuda.cuCtxSynchronize()  # site: first
        cuda.cuCtxSynchronize()  # site: second


worker = threading.Thread(target=größe, args=(100,))
worker.start()
größe(100)  # site: caller
worker.join()
