"""A generator: latent vectors in, levels out."""

from __future__ import annotations

import functools
import hashlib
from collections.abc import Mapping, Sequence
from operator import length_hint
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from playbench.devices import CPU, Array, Device, find_device
from playbench.errors import InputError, whole_number
from playbench.files import PathLike, writing
from playbench.levels.decoder import Decoder, Floats, Layer
from playbench.levels.dialects import GBEA
from playbench.levels.generator_files import read, write
from playbench.levels.grid import HEIGHT, SEGMENT_WIDTH
from playbench.levels.level import Level
from playbench.levels.reading import check_size
from playbench.parallel import unlocked_cached_property

MAX_MAGNITUDE = 1e12  # normalisation squares its inputs, and the squares must fit in float32
_WEIGHTS = Path(__file__).parent / "weights"


class Generator:
    """The generator of a GAN. It never changes, needs no torch, can be pickled, and may be shared by threads.

    >>> gan = Generator.builtin("overworld", latent_size=10, instance=1)
    >>> gan.decode(np.full((3, 20), 0.5)).shape
    (3, 14, 56)

    Attributes:
        latent_size: The numbers that make one segment of 28 columns. Search them in [-1, 1].
        origin: How the weights were made: the settings of `train`, or the checkpoint that they were converted from.
    """

    def __init__(self, layers: Sequence[Layer], origin: Mapping[str, Any]) -> None:
        """Users call `builtin`, `load` or `playbench.levels.train`."""
        self._decoder = Decoder(layers)
        self._layers = tuple(layers)
        self.latent_size = len(layers[0].weight)
        self.origin = dict(origin)

    @staticmethod
    def builtin(name: str = "overworld", latent_size: int = 10, instance: int = 1) -> Generator:
        """A generator that ships with playbench. It is read once."""
        return _builtin(str(name), whole_number("latent_size", latent_size, 1), whole_number("instance", instance, 1))

    @classmethod
    def load(cls, path: PathLike) -> Generator:
        """Read a file that `save` wrote, or a published .pth checkpoint. Neither needs torch."""
        try:
            return cls(*read(Path(path)))
        except InputError as error:
            raise type(error)(f"{path}: {error}") from error.__cause__

    def save(self, path: PathLike, *, overwrite: bool = False) -> None:
        """Write the weights, exactly, and their origin as an .npz file."""
        with writing(path, overwrite=overwrite) as scratch:
            write(scratch, self._layers, self.origin)

    @unlocked_cached_property
    def sha256(self) -> str:
        """A hash of the weights, whichever file they came from."""
        digest = hashlib.sha256()
        for layer in self._layers:
            for name, array in vars(layer).items():
                if array is not None:
                    digest.update(f"{name}{array.shape}".encode() + array.astype("<f4").tobytes())
        return digest.hexdigest()

    def decode(self, X: ArrayLike, device: str | Device = CPU) -> Array:
        """(n, k x latent_size) numbers -> (n, 14, 28k) tile numbers, with the k segments joined from left to right.

        With `device="cuda"` the same numbers come as a torch tensor on the GPU.
        """
        device = find_device(device)
        vectors = self._checked(device.get(X), dimensions=2)
        count, segments = len(vectors), vectors.shape[1] // self.latent_size
        grids = self._decoder.decode(vectors.reshape(-1, self.latent_size), device)
        joined = grids.reshape(count, segments, HEIGHT, SEGMENT_WIDTH).swapaxes(1, 2)
        return joined.reshape(count, HEIGHT, segments * SEGMENT_WIDTH)

    def level(self, x: ArrayLike) -> Level:
        """The playable level for one vector of k x latent_size numbers."""
        check_size(*GBEA.size((HEIGHT, length_hint(x) // self.latent_size * SEGMENT_WIDTH)))
        return Level.from_grid(self.decode(self._checked(x, dimensions=1)[np.newaxis])[0])

    def _checked(self, values: ArrayLike, dimensions: int) -> Floats:
        try:
            array = np.asarray(values)
        except ValueError:
            raise InputError("latent vectors must all have the same length") from None
        if array.dtype.kind not in "fiub":
            raise InputError(f"a latent vector must hold real numbers, not values of type {array.dtype}")
        size = self.latent_size
        if array.ndim != dimensions:
            wanted = f"one vector, of shape ({size},)" if dimensions == 1 else f"vectors in rows, of shape (n, {size})"
            raise InputError(f"expected {wanted}, but the shape is {array.shape}")
        if array.shape[-1] % size or not array.shape[-1]:
            raise InputError(
                f"a latent vector needs {size} numbers, or a multiple of {size} for a longer level, "
                f"but this has {array.shape[-1]}"
            )
        usable = np.abs(array, dtype=np.float64) <= MAX_MAGNITUDE
        if not usable.all():
            index = np.argwhere(~usable)[0].tolist()
            raise InputError(
                f"a latent vector must hold finite numbers within ±{MAX_MAGNITUDE:g}, "
                f"but at index {index} there is {array[tuple(index)]}"
            )
        return array.astype(np.float32, order="C")

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._layers, self.origin)  # the decoder's copy of the weights must be aligned afresh

    def __repr__(self) -> str:
        return f"<Generator of latent size {self.latent_size}, sha256 {self.sha256[:12]}>"


@functools.cache
def _builtin(name: str, latent_size: int, instance: int) -> Generator:
    shipped = {tuple(path.stem.rsplit("-", 2)): path for path in sorted(_WEIGHTS.glob("*.npz"))}
    wanted = name, str(latent_size), str(instance)
    if wanted not in shipped:
        describe = "{} with latent size {}, instance {}".format
        choices = (sorted(set(column), key=lambda part: (len(part), part)) for column in zip(*shipped, strict=True))
        known = describe(*("/".join(column) for column in choices))
        raise InputError(f"there is no built-in generator {describe(repr(name), *wanted[1:])}; playbench has {known}")
    return Generator.load(shipped[wanted])
