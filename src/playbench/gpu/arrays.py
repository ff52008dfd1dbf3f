"""Arrays on a card. torch owns their memory, also where it lacks their type."""

from __future__ import annotations

from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

TORCH_TYPES = {np.dtype(name): getattr(torch, name) for name in ("bool", "uint8", "int8", "int16", "int32", "int64")}
TORCH_TYPES |= {np.dtype(np.float32): torch.float32, np.dtype(np.float64): torch.float64}
NUMPY_TYPES = {theirs: ours for ours, theirs in TORCH_TYPES.items()}


def carrier(dtype: np.dtype[Any]) -> tuple[np.dtype[Any], tuple[int, ...]]:
    """The type in which torch holds these items, and the axis that they gain. A record is a row of words."""
    if dtype.names:
        return np.dtype(np.int64), (dtype.itemsize // 8,)
    return dtype if dtype in TORCH_TYPES else np.dtype(f"i{dtype.itemsize}"), ()


def typed(tensor: torch.Tensor, dtype: np.dtype[Any]) -> torch.Tensor | Array:
    return tensor if dtype in TORCH_TYPES else Array(tensor, dtype)


class Array:
    """Records or wide unsigned integers, with as much of NumPy's interface as the wrappers of kernels use."""

    def __init__(self, tensor: torch.Tensor, dtype: np.dtype[Any]) -> None:
        self.tensor, self.dtype = tensor, dtype
        self.shape = tuple(tensor.shape[:-1] if dtype.names else tensor.shape)

    def __len__(self) -> int:
        return self.shape[0]

    def __getitem__(self, key: Any) -> Any:
        if not isinstance(key, str):
            return Array(self.tensor[key], self.dtype)
        dtype, offset = self.dtype.fields[key][:2]  # type: ignore[index]
        field = self.tensor.view(torch.uint8)[..., offset : offset + dtype.itemsize]
        field = field.view(TORCH_TYPES[carrier(dtype.base)[0]])
        return typed(field if dtype.shape or dtype.names else field[..., 0], dtype.base)

    def __setitem__(self, key: Any, values: Any) -> None:
        if isinstance(key, str):
            self[key][:] = values
        else:
            self.tensor[key] = values.tensor if isinstance(values, Array) else values

    def view(self, dtype: Any) -> Array:
        """Records as words, or words as records."""
        dtype, words = np.dtype(dtype), self.tensor.flatten(-2) if self.dtype.names else self.tensor
        return Array(torch.unflatten(words, -1, (-1, *carrier(dtype)[1])), dtype)

    def reshape(self, *shape: int) -> Array:
        return Array(self.tensor.reshape(*shape, *carrier(self.dtype)[1]), self.dtype)

    def numpy(self, force: bool) -> NDArray[Any]:
        return np.ascontiguousarray(self.tensor.numpy(force=force)).view(self.dtype).reshape(self.shape)
