"""The files that hold a generator: our own .npz, and the checkpoints published with the GBEA. Neither can run code."""

import json
import zipfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from playbench.errors import InputError, LimitError, PlaybenchError
from playbench.levels import torch_files
from playbench.levels.decoder import Floats, Layer

FORMAT = "playbench-generator"
VERSION = 1
MAX_BYTES = 64_000_000  # on disk, and unpacked
_ZIP = b"PK\x03\x04"
_PICKLE = b"\x80"  # how torch's older format starts
_NOT_A_GENERATOR = "this is neither a generator saved by playbench nor a PyTorch checkpoint of one"


def write(path: Path, layers: Sequence[Layer], origin: Mapping[str, Any]) -> None:
    header = {"format": FORMAT, "version": VERSION, "layers": len(layers), "origin": origin}
    arrays: dict[str, Any] = {"header": np.frombuffer(json.dumps(header).encode(), np.uint8)}
    for depth, layer in enumerate(layers):
        arrays |= {f"{name}{depth}": _smallest(array) for name, array in vars(layer).items() if array is not None}
    with path.open("wb") as file:  # given a name, NumPy would add a suffix
        np.savez_compressed(file, **arrays)


def read(path: Path) -> tuple[list[Layer], dict[str, Any]]:
    """The layers in a file of either format, and how they were made."""
    with path.open("rb") as file:
        start = file.read(len(_ZIP))
    _check_size(path.stat().st_size)
    origin = {"converted_from": path.name}
    try:
        if start == _ZIP:
            with zipfile.ZipFile(path) as archive:
                _check_size(sum(member.file_size for member in archive.infolist()))
                if "header.npy" in (names := archive.namelist()):
                    return _read_own(path)
                if description := next((name for name in names if name.endswith("/data.pkl")), None):
                    return _published_layers(torch_files.read_zipped(archive, description)), origin
        elif start.startswith(_PICKLE):
            return _published_layers(torch_files.read_older(path.read_bytes())), origin
    except PlaybenchError:
        raise
    except Exception as error:  # damaged bytes raise a dozen kinds of error in zipfile, NumPy and pickletools
        raise InputError("the file is cut short or damaged, or holds something other than weights") from error
    raise InputError(_NOT_A_GENERATOR)


def _check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise LimitError(f"the file holds {size:,} bytes; the limit for a generator is {MAX_BYTES:,}")


def _smallest(array: Floats) -> NDArray[np.floating[Any]]:
    halved = array.astype(np.float16)
    return halved if np.array_equal(halved, array) else array


def _floats(arrays: Mapping[str, Any], name: str) -> Floats:
    if name not in arrays:
        raise InputError(f"the array {name!r} is missing")
    array = np.asarray(arrays[name])
    if array.dtype.kind != "f":
        raise InputError(f"the array {name!r} holds {array.dtype}, not floating-point numbers")
    with np.errstate(over="ignore"):  # the decoder refuses what becomes infinite
        return array.astype(np.float32)


def _read_own(path: Path) -> tuple[list[Layer], dict[str, Any]]:
    with np.load(path, allow_pickle=False) as arrays:
        header = json.loads(arrays["header"].tobytes())
        if header["format"] != FORMAT:
            raise InputError(_NOT_A_GENERATOR)
        if header["version"] != VERSION:
            raise InputError(
                f"the file has format version {header['version']!r}, but this playbench reads {VERSION}; upgrade it"
            )
        layers = [
            Layer(
                _floats(arrays, f"weight{depth}"),
                _floats(arrays, f"shift{depth}"),
                _floats(arrays, f"scale{depth}") if f"scale{depth}" in arrays else None,
            )
            for depth in range(header["layers"])
        ]
    return layers, dict(header["origin"])


def _published_layers(state: object) -> list[Layer]:
    if not isinstance(state, dict):
        raise InputError(f"the checkpoint holds a {type(state).__name__}, not a generator's state_dict")
    # Newer versions of the training code write colons for the inner dots.
    arrays = {key.replace(":", "."): value for key, value in state.items() if isinstance(value, np.ndarray)}
    _check_size(sum(array.nbytes for array in arrays.values()))  # a tensor may be a vast view of a few bytes
    names = [name for name in arrays if name.endswith(".convt.weight")]
    if not names:
        critic = any(".conv." in name for name in arrays)
        raise InputError(
            "this checkpoint is a critic's (netD), not a generator's (netG)"
            if critic
            else "this checkpoint has no transposed convolutions named as in the published generators"
        )
    layers = []
    for name in sorted(names, key=_depth):
        weight, (_, stage, channels, *_) = _floats(arrays, name), name.split(".")
        outputs = channels.split("-")[1]
        if stage == "final":
            layers.append(Layer(weight, np.zeros(weight.shape[1:2], np.float32)))
        else:
            norm = f"main.{stage}.{outputs}.batchnorm"  # its running statistics were never used
            layers.append(Layer(weight, _floats(arrays, f"{norm}.bias"), _floats(arrays, f"{norm}.weight")))
    return layers


def _depth(name: str) -> tuple[int, int]:
    """Orders names like main.pyramid.256-128.convt.weight: the pyramid narrows."""
    _, stage, channels, *_ = name.split(".")
    return ("initial", "pyramid", "final").index(stage), -int(channels.split("-")[0])
