"""Torch as if it had one card, to catch without a card the mistakes that show only on one.

The card's memory is host memory whose storage bears a mark, so `data_ptr()` is a host address and the CPU computes.
The pretence holds in the calling thread only, and all work is done at once, so it cannot show a race between streams.
"""

import itertools
from contextlib import ExitStack, contextmanager
from types import SimpleNamespace
from unittest import mock

import torch
import torch._dynamo  # optimisers import it when first used, and it must not keep the pretended functions
from torch.overrides import TorchFunctionMode

CARD = torch.device("cuda:0")
_MEMORY = 8 << 30
_ALIGNMENT = 256
_GARBAGE = 0xA5
_PROPERTIES = {"device": CARD, "is_cuda": True, "is_cpu": False, "get_device": 0}
_READS = {"item", "tolist", "__bool__", "__int__", "__float__", "__index__"}
_EMPTIES = {"empty", "empty_like", "empty_strided", "new_empty"}
_CONVERSIONS = {"tensor", "as_tensor", "asarray"}
_ANY_MIX = {"data", "_has_compatible_shallow_copy_type", "_parse_to", "is_set_to", "backward"}


def on_card(tensor):
    with torch._C.DisableTorchFunction():
        return hasattr(tensor.untyped_storage(), "on_card")


def _tensors(value):
    if isinstance(value, list | tuple):
        return [tensor for part in value for tensor in _tensors(part)]
    return [value] if isinstance(value, torch.Tensor) else []


def _names_card(device):
    device = torch.device("cuda", device) if isinstance(device, int) else torch.device(device)
    if device.type == "cuda" and device.index:
        raise RuntimeError("CUDA error: invalid device ordinal")
    return device.type == "cuda"


def _allocated(tensor):
    """The new `tensor`, moved to aligned memory on the card."""
    size = tensor.untyped_storage().nbytes()
    if size:
        spare = torch.UntypedStorage(size + _ALIGNMENT)
        start = -spare.data_ptr() % _ALIGNMENT
        memory = spare[start : start + size].copy_(tensor.untyped_storage())
        tensor.data = tensor.new_empty(0).set_(memory, tensor.storage_offset(), tensor.shape, tensor.stride())
    tensor.untyped_storage().on_card = True
    return tensor


def _two_devices(name):
    return RuntimeError(f"Expected all tensors to be on the same device, but found cuda:0 and cpu, in {name}")


class Card(TorchFunctionMode):
    """`uploads` and `downloads` count the bytes that have crossed. `stream` is the current one."""

    def __init__(self):
        super().__init__()
        self.uploads = self.downloads = 0
        self._stream_numbers = itertools.count()
        self.stream = self.default_stream = self.new_stream()

    def new_stream(self, *_, **__):
        waits = dict.fromkeys(["synchronize", "wait_stream"], lambda *_: None)
        return SimpleNamespace(cuda_stream=next(self._stream_numbers), device=CARD, **waits)

    def __torch_function__(self, func, types, args=(), kwargs=None):
        kwargs = dict(kwargs or {})
        name = func.__self__.__name__ if func.__name__ in ("__get__", "__set__") else func.__name__
        if name in ("to", "cuda", "cpu"):
            return self._to(name, *args, **kwargs)
        if name in _ANY_MIX:
            return func(*args, **kwargs)
        if kwargs.get("device") is not None:
            return self._make(name, func, args, kwargs)
        inputs = _tensors([args, list(kwargs.values())])
        if not any(map(on_card, inputs)):
            return func(*args, **kwargs)
        if name in _PROPERTIES:
            return _PROPERTIES[name]
        if name in ("numpy", "__array__"):
            if not kwargs.get("force"):
                raise TypeError("can't convert cuda:0 device type tensor to numpy. Use Tensor.cpu() first.")
            return self._move(args[0].detach(), False).numpy()
        if name in _READS:
            self.downloads += args[0].nbytes
        elif name == "copy_":
            self._count(args[1], on_card(args[0]))
        elif name in ("__getitem__", "__setitem__"):
            self._check_indexing(name, *args)
        elif any(tensor.ndim and not on_card(tensor) for tensor in inputs):
            raise _two_devices(name)
        result = func(*args, **kwargs)
        if name == "copy_" or (name in _CONVERSIONS and not isinstance(args[0], torch.Tensor)):
            return result
        if name in _EMPTIES:
            _allocated(result).untyped_storage().fill_(_GARBAGE)
        for tensor in _tensors(result):
            if any(tensor.untyped_storage() is given.untyped_storage() for given in inputs):
                if not on_card(tensor) and name != "__getitem__":
                    raise _two_devices(name)
            else:
                tensor.untyped_storage().on_card = True
        return result

    def _count(self, tensor, to_card):
        if on_card(tensor) != to_card:
            self.uploads += tensor.nbytes * to_card
            self.downloads += tensor.nbytes * (not to_card)

    def _move(self, tensor, to_card):
        if on_card(tensor) == to_card:
            return tensor
        self._count(tensor, to_card)
        return _allocated(tensor.clone()) if to_card else tensor.clone()

    def _to(self, name, tensor, *args, copy=False, **kwargs):
        if name != "to":
            return self._move(tensor, name == "cuda" and _names_card(args[0] if args else kwargs.get("device") or CARD))
        device, dtype, _, _ = torch._C._nn._parse_to(*args, **kwargs)
        model = next(iter(_tensors(args)), tensor if device is None else None)
        to_card = _names_card(device) if model is None else on_card(model)
        moved = self._move(tensor, to_card)
        result = moved.to(dtype or moved.dtype, copy=copy)
        return _allocated(result) if to_card and result is not moved else result

    def _make(self, name, func, args, kwargs):
        to_card = _names_card(kwargs["device"])
        result = func(*args, **kwargs | {"device": "cpu"})
        if name in _CONVERSIONS:
            if on_card(result) or not isinstance(args[0], torch.Tensor) or result is args[0]:
                return self._move(result, to_card)
            self._count(args[0], to_card)
        if to_card and isinstance(result, torch.Tensor):
            _allocated(result)
            if name in _EMPTIES:
                result.untyped_storage().fill_(_GARBAGE)
        return result

    def _check_indexing(self, name, tensor, index, value=None):
        parts = index if isinstance(index, tuple) else (index,)
        arrays = [part for part in parts if isinstance(part, list) or getattr(part, "ndim", 0)]
        if not on_card(tensor) and any(map(on_card, _tensors(arrays))):
            raise RuntimeError("indices should be either on cpu or on the same device as the indexed tensor (cpu)")
        for array in arrays if on_card(tensor) else []:
            self._count(torch.as_tensor(array), True)
        if isinstance(value, torch.Tensor):
            if arrays and value.ndim and on_card(value) != on_card(tensor):
                raise _two_devices(name)
            self._count(value, on_card(tensor))


@contextmanager
def pretend_cuda():
    """Yields the `Card`."""
    card = Card()

    def tag(storage):
        return str(CARD) if hasattr(storage, "on_card") else None

    def restore(storage, location):
        if location.startswith("cuda") and _names_card(location):
            card.uploads += storage.nbytes()
            storage.on_card = True
            return storage
        return None

    answers = {
        "is_available": lambda: True,
        "device_count": lambda: 1,
        "current_device": lambda: 0,
        "get_device_capability": lambda device=None: (9, 0),
        "get_device_name": lambda device=None: "Pretend card",
        "mem_get_info": lambda device=None: (_MEMORY, _MEMORY),
        "current_stream": lambda device=None: card.stream,
        "default_stream": lambda device=None: card.default_stream,
        "Stream": card.new_stream,
        "stream": lambda stream: mock.patch.object(card, "stream", stream or card.stream),
        "device": lambda device: ExitStack(),
        "is_current_stream_capturing": lambda: False,
    } | dict.fromkeys(["init", "set_device", "synchronize", "empty_cache"], lambda device=None: None)
    formats = [(0, tag, restore), *torch.serialization._package_registry]
    with (
        mock.patch.multiple(torch.cuda, **answers),
        # Or the optimisers of a CUDA build would seek the driver.
        mock.patch.object(torch.accelerator, "current_accelerator", lambda check_available=False: None),
        mock.patch.object(torch.version, "cuda", "13.0"),
        mock.patch.object(torch.backends.cuda, "is_built", lambda: True),
        mock.patch.object(torch.serialization, "_package_registry", formats),
        card,
    ):
        yield card
