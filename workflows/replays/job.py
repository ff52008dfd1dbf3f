"""A folder of replays, read on all cores."""

import contextlib
from pathlib import Path

import numpy as np

from playbench.crew import Crew
from playbench.errors import InputError, LimitError
from playbench.files import PathLike
from playbench.parallel import worker_count
from playbench.processes import Died
from playbench.progress import Progress, progress_bar
from playbench.workflows.checkpoints import checkpoint_at
from playbench.workflows.playthroughs import Playthroughs
from playbench.workflows.replays.features import Game, read_game, sc2reader

MAX_REPLAYS = 100_000

_PATIENCE = 0.3  # seconds; a folder that is read sooner starts no process


class Replays(Playthroughs):
    """A table of StarCraft II games, with two rows for each.

    Attributes:
        unreadable: The reason for each file that is damaged or unsupported.
        dropped: The reason for each that a filter drops, or that repeats another.
    """

    unreadable: dict[str, str]
    dropped: dict[str, str]

    @property
    def games(self) -> int:
        """How many were kept."""
        return self.rows // 2

    @property
    def left_out(self) -> list[str]:
        """A line for each file that is unreadable or dropped."""
        return [f"{file}: {reason}" for file, reason in (self.unreadable | self.dropped).items()]

    def __repr__(self) -> str:
        return f"<Replays of {self.games:,} games; {len(self.unreadable):,} unreadable, {len(self.dropped):,} dropped>"


def find_replays(folder: Path) -> list[Path]:
    return sorted(path for path in folder.rglob("*") if path.suffix.lower() == ".sc2replay")


def read_replays(
    folder: PathLike,
    *,
    filters: bool = True,
    workers: int | None = None,
    checkpoint: PathLike | None = None,
    progress: Progress = False,
) -> Replays:
    """Read every .SC2Replay file in a folder and below it, as `playbench playthroughs starcraft` does.

    docs/bias.md lists the columns.

    Args:
        filters: Drop the games that the thesis drops.
        workers: Processes, the caller's among them. The default is one a core.
        checkpoint: A file that keeps what was read, so that another call goes on from there.
    """
    folder = Path(folder)
    if not (paths := find_replays(folder)):
        raise InputError(f"{folder} holds no .SC2Replay file" if folder.is_dir() else f"{folder} is not a folder")
    if len(paths) > MAX_REPLAYS:
        raise LimitError(f"{folder} holds {len(paths):,} replays, and the limit is {MAX_REPLAYS:,}")
    sc2reader()
    table, rows = Replays(), []
    table.name, table.unreadable, table.dropped = folder.name, {}, {}
    first_files: dict[str, str] = {}
    for path, game in zip(paths, _read_all(paths, workers, checkpoint, progress), strict=True):
        file = path.relative_to(folder).as_posix().encode(errors="replace").decode()
        if game.problem:
            table.unreadable[file] = game.problem
        elif filters and game.dropped:
            table.dropped[file] = game.dropped
        elif (first := first_files.setdefault(game.rows[0]["game"], file)) != file:
            table.dropped[file] = f"a copy of {first}"
        else:
            rows += [{"file": file} | row for row in game.rows]
    table.update({column: np.array([row[column] for row in rows]) for column in (rows[0] if rows else ())})
    return table


def _read_all(paths: list[Path], workers: int | None, checkpoint: PathLike | None, progress: Progress) -> list[Game]:
    workers = min(worker_count(workers), len(paths))
    with checkpoint_at(checkpoint) as kept, progress_bar("Reading replays", wanted=progress) as report:
        versions = {path: _version(path) for path in paths}
        games = {path: Game(*found) for path in paths if (found := kept.recall(versions[path]))}
        missing = [path for path in paths if path not in games]
        with Crew(read_game, missing, workers, patience=_PATIENCE, lost=_lost) as crew:
            for path, game in crew:
                games[path] = game
                if game.rows:  # a failure may be the machine's
                    kept.keep(versions[path], game)
                report(len(games), len(paths))
    return [games[path] for path in paths]


def _version(path: Path) -> object:
    with contextlib.suppress(OSError):
        facts = path.stat()
        return str(path.absolute()), facts.st_size, facts.st_mtime_ns
    return None


def _lost(death: Died) -> Game:
    return Game([], f"the process that read it {death}")
