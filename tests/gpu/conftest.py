"""The fixture `gpu` is a real card if there is one. Otherwise torch pretends, and the CPU runs the card's own PTX."""

from types import SimpleNamespace

import llvmlite.binding as llvm
import pytest
import torch

import ptx
from pretend_torch import pretend_cuda


class Driver:
    """The calls that playbench makes of CUDA's driver."""

    def __init__(self, results):
        self.CUresult, self.contexts, self.texts, self.launches = results, [], {}, []
        self.backwards = False
        self._ok = results.CUDA_SUCCESS

    def cuInit(self, flags):
        return (self._ok,)

    def cuDriverGetVersion(self):
        return self._ok, 13000

    def cuDeviceGet(self, number):
        return self._ok, number

    def cuDevicePrimaryCtxRetain(self, device):
        return self._ok, f"context {device}"

    def cuCtxPushCurrent(self, context):
        self.contexts.append(context)
        return (self._ok,)

    def cuCtxPopCurrent(self):
        return self._ok, self.contexts.pop()

    def cuModuleLoadData(self, cubin):
        assert self.contexts and cubin.startswith(b"\x7fELF")
        return self._ok, self.texts[cubin]

    def cuModuleGetFunction(self, module, name):
        assert f".entry {name.decode()}(" in module
        return self._ok, ptx.Program(module)

    def cuLaunchKernel(self, program, *arguments):
        *sizes, shared, stream, parameters, extra = arguments
        assert self.contexts and min(sizes) > 0 and (shared, extra) == (0, 0) and max(program.parameter_sizes) <= 8
        self.launches.append(stream)
        program.launch(tuple(sizes[:3]), tuple(sizes[3:]), parameters, backwards=self.backwards)
        return (self._ok,)


@pytest.fixture(scope="session")
def driver():
    pytest.importorskip("numba_cuda")
    if torch.cuda.is_available():
        pytest.skip("there is a real card")
    if (torch.version.cuda or "13") < "13":
        pytest.skip("torch has loaded an older CUDA's linker")
    if llvm.llvm_version_info < (21,):
        pytest.skip("LLVM 20 gets the emulator's minimumnum and maximumnum wrong")
    from playbench.gpu import card, driver

    fake = Driver(driver.driver.CUresult)

    def function(program, number, words, real=card.Function):
        fake.texts[program.cubin] = program.ptx
        loaded = real(program, number, words)
        assert len(loaded._function.parameter_sizes) == words
        return loaded

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(driver, "driver", fake)
        patch.setattr(card, "Function", function)
        yield fake


@pytest.fixture
def pretended(driver):
    """For tests that watch the card: its `torch` counts transfers, and its `driver` launches."""
    driver.backwards = False
    with pretend_cuda() as card:
        yield SimpleNamespace(torch=card, driver=driver)


@pytest.fixture
def gpu(request):
    if not torch.cuda.is_available():
        request.getfixturevalue("pretended")
    pytest.importorskip("numba_cuda")
    return "cuda"
