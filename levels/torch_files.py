"""The tensors in a file of `torch.save`, read without torch.

The published generators are in torch's older format, which torch 2.16 reads only by a mode that can run code. Here the
file's pickle is never loaded: its instructions are read as a description of data, and nothing that they name is called.
"""

import io
import itertools
import pickletools
import zipfile
from collections.abc import Callable
from typing import Any, BinaryIO, NamedTuple

import numpy as np
from numpy.typing import NDArray

_MAGIC = 0x1950A86A20F9469CFC6C  # the older format's first pickle
_MAX_INSTRUCTIONS = 200_000
_TYPES = {"Double": "<f8", "Float": "<f4", "Half": "<f2", "Long": "<i8", "Int": "<i4", "Byte": "u1", "Bool": "?"}
_STORAGES = {f"torch{home} {name}Storage": np.dtype(kind) for name, kind in _TYPES.items() for home in ("", ".cuda")}
_CONSTANTS = {"NONE": None, "NEWTRUE": True, "NEWFALSE": False}
_LITERALS = {
    "BININT",
    "BININT1",
    "BININT2",
    "LONG1",
    "BINFLOAT",
    "BINUNICODE",
    "BINSTRING",
    "SHORT_BINSTRING",
    "GLOBAL",
}
_TUPLES = {"EMPTY_TUPLE": 0, "TUPLE1": 1, "TUPLE2": 2, "TUPLE3": 3}


class _Storage(NamedTuple):
    kind: np.dtype[Any]
    key: str


class _Tensor(NamedTuple):
    storage: _Storage
    offset: int
    shape: tuple[int, ...]
    strides: tuple[int, ...]


def read_zipped(archive: zipfile.ZipFile, description: str) -> object:
    """What was saved. A dict's tensors are arrays, which may be vast views of a few bytes."""
    folder = description.removesuffix("data.pkl")
    if f"{folder}byteorder" in archive.namelist() and archive.read(f"{folder}byteorder") != b"little":
        raise ValueError("the numbers are big-endian")
    saved, storages = _described(io.BytesIO(archive.read(description)))
    return _with_arrays(saved, {key: archive.read(f"{folder}data/{key}") for key in storages})


def read_older(content: bytes) -> object:
    """Likewise. The file is five pickles, the last with the storages' keys, and then each storage's count and bytes."""
    stream = io.BytesIO(content)
    if _described(stream)[0] != _MAGIC:
        raise ValueError("this is another pickle")
    _, (system, _), (saved, storages), (keys, _) = (_described(stream) for _ in range(4))
    if not system["little_endian"]:
        raise ValueError("the numbers are big-endian")
    data = {}
    for key in map(_text, keys):
        size = int.from_bytes(stream.read(8), "little") * storages[key].itemsize
        data[key] = stream.read(size)
        if len(data[key]) != size:
            raise EOFError
    return _with_arrays(saved, data)


def _with_arrays(saved: object, data: dict[str, bytes]) -> object:
    def array(tensor: _Tensor) -> NDArray[Any]:
        (kind, key), offset = tensor.storage, _whole(tensor.offset)
        shape, strides = list(map(_whole, tensor.shape)), list(map(_whole, tensor.strides))
        if 0 in shape:
            return np.empty(shape, kind)
        # NumPy's own check passes an empty buffer, and its sums can wrap round.
        last = offset + sum((size - 1) * stride for size, stride in zip(shape, strides, strict=True))
        if last >= len(data[key]) // kind.itemsize:
            raise ValueError("a tensor reaches beyond its buffer")
        return np.ndarray(shape, kind, data[key], offset * kind.itemsize, [step * kind.itemsize for step in strides])

    if not isinstance(saved, dict):
        return saved
    return {name: array(value) if isinstance(value, _Tensor) else value for name, value in saved.items()}


def _described(stream: BinaryIO) -> tuple[Any, dict[str, np.dtype[Any]]]:
    """The value of one pickle of protocol 2, and the types of the storages that it names."""
    stack: list[Any] = []
    marks: list[int] = []
    memo: dict[Any, Any] = {}
    storages: dict[str, np.dtype[Any]] = {}

    def popped(first: int) -> list[Any]:
        values, stack[first:] = stack[first:], []
        return values

    for operation, argument, _ in itertools.islice(pickletools.genops(stream), _MAX_INSTRUCTIONS):
        match name := operation.name:
            case "STOP":
                return stack.pop(), storages
            case "PROTO":
                pass
            case "MARK":
                marks.append(len(stack))
            case "BINPUT" | "LONG_BINPUT":
                memo[argument] = stack[-1]
            case "BINGET" | "LONG_BINGET":
                stack.append(memo[argument])
            case "EMPTY_LIST" | "EMPTY_DICT":
                stack.append([] if name == "EMPTY_LIST" else {})
            case "APPEND" | "APPENDS":
                values = popped(marks.pop() if name == "APPENDS" else -1)
                stack[-1].extend(values)
            case "SETITEM" | "SETITEMS":
                values = popped(marks.pop() if name == "SETITEMS" else -2)
                stack[-1].update(zip(map(_text, values[::2]), values[1::2], strict=True))
            case "BINPERSID":
                _, kind, key, *_ = stack.pop()
                stack.append(_Storage(storages.setdefault(_text(key), _STORAGES[_text(kind)]), key))
            case "REDUCE":
                maker, arguments = popped(-2)
                stack.append(_MAKERS[_text(maker)](*arguments))
            case "BUILD":
                stack.pop()  # a state_dict's notes on its modules' versions
            case _ if name == "TUPLE" or name in _TUPLES:
                stack.append(tuple(popped(marks.pop() if name == "TUPLE" else len(stack) - _TUPLES[name])))
            case _:
                stack.append(argument if name in _LITERALS else _CONSTANTS[name])
    raise ValueError("the description is too long")


def _text(value: object) -> str:
    """Only text is ever hashed: a tuple of shared tuples could take for ever."""
    if not isinstance(value, str):
        raise TypeError("expected a name")
    return value


def _whole(value: object) -> int:
    if not isinstance(value, int) or not 0 <= value < 2**40:
        raise TypeError("expected a count")
    return value


_MAKERS: dict[str, Callable[..., object]] = {
    "collections OrderedDict": lambda pairs=(): {_text(name): value for name, value in pairs},
    "torch._utils _rebuild_tensor": _Tensor,
    "torch._utils _rebuild_tensor_v2": lambda *parts: _Tensor(*parts[:4]),
    "torch._utils _rebuild_parameter": lambda tensor, *_: tensor,
}
