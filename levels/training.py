"""Training a generator on levels: the input, the checkpoint and the loop. Importing this does not import torch."""

from __future__ import annotations

import hashlib
import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from playbench import __version__
from playbench.devices import torch_device
from playbench.errors import InputError, checked_seed, import_extra, unknown_name, whole_number
from playbench.files import PathLike, writing
from playbench.levels.generator import Generator
from playbench.levels.grid import Bytes
from playbench.levels.level import Level
from playbench.levels.sources import Levels, named_levels
from playbench.progress import Progress, progress_bar

if TYPE_CHECKING:
    import torch

    from playbench.levels.trainer import Trainer

RECIPES = ("transport", "wgan")
MAX_LATENT_SIZE = 256
WALL_ODDS = 0.01
_STEPS_PER_CHECKPOINT = 200


def train(
    levels: Levels,
    *,
    recipe: str = "transport",
    dialect: str = "framework",
    unknown_as_empty: bool = False,
    latent_size: int = 10,
    steps: int | None = None,
    seed: int = 0,
    wall_odds: float = WALL_ODDS,
    device: str | torch.device = "cpu",
    checkpoint: PathLike | None = None,
    progress: Progress = False,
) -> Generator:
    """Train a generator whose segments resemble `levels`. It needs torch, and uses one core or one card.

    Args:
        levels: As for `load_levels`. Each level needs 28 columns or more, and 30 for "wgan".
        recipe: "transport", which takes under a minute, or "wgan", the published Wasserstein GAN, which takes hours.
        dialect: How files are read, together with `unknown_as_empty`: see `Level.parse`.
        steps: By default 6500 for "transport", and for "wgan" as many as make the published 5000 epochs.
        seed: On one machine's CPU and one version of torch, the same seed gives the same weights.
        wall_odds: For "transport": how often a segment opens with a high wall, from 0 to 1 times the levels' own rate.
        device: "cpu", or a card such as "cuda". A card sums in another order, which may change from run to run, so
            the same seed gives other weights. The generator's origin then has a "device".
        checkpoint: A file that is rewritten every few seconds, and kept. If it exists, training goes on from it, on
            either device. On the CPU it ends with the weights of an unbroken run.
        progress: True for a bar on a terminal, or a function of the steps done and their total.
    """
    if recipe not in RECIPES:
        raise unknown_name("recipe", recipe, RECIPES)
    latent_size = whole_number("latent_size", latent_size, 2, MAX_LATENT_SIZE)
    steps = None if steps is None else whole_number("steps", steps, 1)
    seed = checked_seed(seed)
    if not isinstance(wall_odds, int | float) or not 0 < wall_odds <= 1:
        raise InputError(f"wall_odds must be a number above 0 and at most 1, not {wall_odds!r}")
    named = list(named_levels(levels, dialect, unknown_as_empty))
    torch = import_extra("torch", "train", "training a generator")
    device = torch_device(device)
    from playbench.levels.trainer import TransportTrainer
    from playbench.levels.wgan import WganTrainer

    kind = WganTrainer if recipe == "wgan" else TransportTrainer
    grids = [_grid(name, level, kind.min_columns) for name, level in named]
    with _one_thread(torch), torch.enable_grad(), progress_bar("Training", wanted=progress) as report:
        common = grids, latent_size, steps, seed
        trainer = WganTrainer(*common, device) if recipe == "wgan" else TransportTrainer(*common, wall_odds, device)
        steps = trainer.steps
        settings = settings_of(recipe, trainer.revision, grids, latent_size, steps, seed, wall_odds)
        if checkpoint is not None:
            # Saving at once finds out early if the file cannot be written.
            (_resume if Path(checkpoint).exists() else _save)(torch, trainer, settings, checkpoint)
        while trainer.done < steps:
            trainer.step()
            if checkpoint is not None and (trainer.done % _STEPS_PER_CHECKPOINT == 0 or trainer.done == steps):
                _save(torch, trainer, settings, checkpoint)
            report(trainer.done, steps)
    versions = {"playbench": __version__, "torch": str(torch.__version__)}
    return Generator(trainer.layers(), {**settings, "levels": len(grids), **trainer.origin, **versions})


def settings_of(
    recipe: str, revision: int, grids: list[Bytes], latent_size: int, steps: int, seed: int, wall_odds: float
) -> dict[str, Any]:
    """All that decides the weights, as checkpoints and a generator's origin record it."""
    return {
        "recipe": recipe,
        "revision": revision,
        "levels_sha256": hashlib.sha256(b"\xff".join(grid.tobytes() for grid in grids)).hexdigest(),
        "latent_size": latent_size,
        "steps": steps,
        "seed": seed,
    } | ({"wall_odds": wall_odds} if recipe == "transport" else {})


def _grid(name: str, level: Level, min_columns: int) -> Bytes:
    if level.grid.shape[1] < min_columns:
        raise InputError(f"level {name} has {level.grid.shape[1]} columns, but training needs at least {min_columns}")
    return level.grid


@contextmanager
def _one_thread(torch: Any) -> Iterator[None]:
    """With more threads, sums would change their order, and the weights would depend on the number of cores."""
    before = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(before)


def _save(torch: Any, trainer: Trainer, settings: dict[str, Any], path: PathLike) -> None:
    content = io.BytesIO()  # torch would turn a full disk into an error of its own
    torch.save({"settings": settings, "state": trainer.state()}, content)
    with writing(path, overwrite=True) as scratch:
        scratch.write_bytes(content.getbuffer())


def _resume(torch: Any, trainer: Trainer, settings: dict[str, Any], path: PathLike) -> None:
    advice = "delete it to start afresh"
    with Path(path).open("rb") as file, warnings.catch_warnings(action="ignore"):
        try:
            saved = torch.load(file, map_location="cpu", weights_only=True)
            name = next((name for name, value in settings.items() if saved["settings"][name] != value), None)
            if name is None:
                trainer.restore(saved["state"])
                return
        except Exception as error:  # torch raises many kinds of error on damaged bytes
            raise InputError(f"{path} is damaged, or is no checkpoint of training; move it or {advice}") from error
    cause = "other levels" if name == "levels_sha256" else f"{name} {saved['settings'][name]}, not {settings[name]}"
    raise InputError(f"the checkpoint {path} was made with {cause}; repeat its settings, or {advice}")
