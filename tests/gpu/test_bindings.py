"""NVIDIA's own Python bindings, over a libcuda that prints what reaches it. Elsewhere the tests replace them."""

import shutil
import subprocess
import sys

import pytest

from support import run_python

LIBRARY = r"""
#include <stdio.h>
#include <string.h>
#define SAY(...) return printf(__VA_ARGS__), fflush(stdout)
int cuInit(unsigned flags) { return 0; }
int cuDriverGetVersion(int *version) { return *version = 13000, 0; }
int cuDeviceGet(int *device, int number) { return *device = number, 0; }
int cuDevicePrimaryCtxRetain(long *context, int device) { return *context = 100 + device, 0; }
int cuCtxPushCurrent(long context) { SAY("in %ld: ", context); }
int cuCtxPopCurrent(long *context) { SAY("\n"); }
int cuModuleLoadData(long *module, char *image) { *module = 200; SAY("load %s", image + 2); }
int cuModuleGetFunction(long *function, long module, char *name) { *function = 300; SAY("%s of %ld", name, module); }
int cuLaunchKernel(long function, int a, int b, int c, int x, int y, int z, int shared,
                   long stream, long **words, long extra) {
    SAY("%ld %d,%d,%d %d,%d,%d %d %lx %ld,%ld %ld",
        function, a, b, c, x, y, z, shared, stream, *words[0], *words[1], extra);
}
#define OFFER(it) if (!strcmp(name, #it)) *found = it;
int cuGetProcAddress_v2(char *name, void **found, int version, long flags, int *status) {
    *found = 0;
    OFFER(cuInit) OFFER(cuDriverGetVersion) OFFER(cuDeviceGet) OFFER(cuDevicePrimaryCtxRetain) OFFER(cuCtxPushCurrent)
    OFFER(cuCtxPopCurrent) OFFER(cuModuleLoadData) OFFER(cuModuleGetFunction) OFFER(cuLaunchKernel)
    return 0;
}
"""
CODE = r"""
import array
from playbench.gpu.compiling import Program
from playbench.gpu.driver import Function, check_card
check_card("cuda:1", (9, 0))
Function(Program(".entry play(", b"\x7f\0code"), 1, 2).launch(7, (1, 64), 0x7F0012345678, array.array("q", [5, -6]))
"""


@pytest.mark.skipif(sys.platform != "linux" or not shutil.which("cc"), reason="it needs Linux and a C compiler")
def test_what_reaches_the_driver(tmp_path):
    pytest.importorskip("numba_cuda")
    command = ["cc", "-shared", "-fPIC", "-xc", "-", "-o", tmp_path / "libcuda.so.1"]
    subprocess.run(command, input=LIBRARY, text=True, check=True)
    assert run_python(CODE, LD_LIBRARY_PATH=str(tmp_path))[0].strip().splitlines() == [
        "in 101: load code",
        "in 101: play of 200",
        "in 101: 300 7,1,1 1,64,1 0 7f0012345678 5,-6 0",
    ]
