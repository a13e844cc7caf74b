"""A Python job that launches kernels through ctypes. Each launch passes the line that it expects as its count."""

import ctypes
import functools
import os
import signal
import sys
import threading
import traceback

MAX_FRAME_COUNT = 256

driver = ctypes.CDLL("libcuda.so.1")
kernel = ctypes.c_void_p()


def launch(expected_line):
    values = [ctypes.c_uint64(0), ctypes.c_int(expected_line), ctypes.c_double(0)]
    parameters = (ctypes.c_void_p * 3)(*map(ctypes.addressof, values))
    assert driver.cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, None, parameters, None) == 0


def get_line():
    return sys._getframe(1).f_lineno


def generate_launches():
    yield launch(get_line())


class Model:
    def __init__(self):
        launch(get_line())


def größe_σ():
    launch(get_line())


def recurse_and_launch(depth, through_c):
    """Passes the number of frames in place of a line. A call through C adds a shim frame from Python 3.12."""
    if depth == 0:
        launch(len(traceback.extract_stack()) + 1)
    elif through_c:
        functools.partial(recurse_and_launch, depth - 1, True)()
    else:
        recurse_and_launch(depth - 1, False)


def launch_by_path(path, bit_count):
    """Passes `path` in place of a line. Each of its bits chooses the line of one frame, the highest bit first."""
    if bit_count == 0:
        launch(path)
    elif path >> (bit_count - 1) & 1 == 0:
        launch_by_path(path, bit_count - 1)
    else:
        launch_by_path(path, bit_count - 1)


def run_native_thread():
    """A thread makes a driver call with no Python frames, and then launches from Python, in two key destructors."""
    libc = ctypes.CDLL(None)
    callback_type = ctypes.CFUNCTYPE(None, ctypes.c_void_p)
    destructors = [driver.cuMemFree_v2, callback_type(lambda _: launch(get_line()))]

    def set_keys(_):
        for destructor in destructors:
            key = ctypes.c_uint()
            assert libc.pthread_key_create(ctypes.byref(key), destructor) == 0
            assert libc.pthread_setspecific(key, ctypes.c_void_p(512)) == 0

    start_routine = callback_type(set_keys)
    native_thread = ctypes.c_ulong()
    assert libc.pthread_create(ctypes.byref(native_thread), None, start_routine, None) == 0
    assert libc.pthread_join(native_thread, None) == 0


assert driver.cuInit(0) == 0
assert driver.cuModuleGetFunction(ctypes.byref(kernel), None, b"scale") == 0
if sys.argv[1:] == ["deep"]:
    for depth in (MAX_FRAME_COUNT - 3, MAX_FRAME_COUNT - 2, 300):
        recurse_and_launch(depth, through_c=False)
        recurse_and_launch(depth, through_c=True)
    os.kill(os.getpid(), signal.SIGKILL)
if sys.argv[1:] == ["paths"]:
    for path in [*range(1 << 15), *range(0, 1 << 15, 64)]:
        launch_by_path(path, 15)
    os.kill(os.getpid(), signal.SIGKILL)
größe_σ()
for _ in range(100):  # The interpreter specialises the calls.
    Model()
    sorted([1], key=lambda _: launch(get_line()))
    list(generate_launches())
thread = threading.Thread(target=größe_σ)
thread.start()
thread.join()
for _ in range(3):
    run_native_thread()
for line in range(1, 50):  # Each code object is likely to have the address of the one before.
    exec("\n" * (line - 1) + f"launch({line})")
os.kill(os.getpid(), signal.SIGKILL)
