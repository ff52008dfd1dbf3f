"""One replay as the thesis's features (appendix B.1), and its filters (section 2.4.3.2)."""

import hashlib
import io
import json
import math
from pathlib import Path
from types import ModuleType, SimpleNamespace
from typing import Any, NamedTuple

from playbench.errors import InputError, import_extra

MAX_BYTES = 50_000_000

_RESOURCES, _PURPOSES = ("minerals", "vespene"), ("army", "economy", "technology")
_KINDS = ("{}_used_current", "{}_used_in_progress", "{}_killed", "{}_lost", "ff_{}_lost")
STATS = (
    *(f"{resource}_{kind}" for kind in ("collection_rate", "current") for resource in _RESOURCES),
    *(f"{kind.format(resource)}_{purpose}" for kind in _KINDS for resource in _RESOURCES for purpose in _PURPOSES),
)
BOOKKEEPING = ("file", "player", "version", "category", "human", "map_id", "stats_frame")  # no features of the thesis

_SHORTEST = 30  # seconds
_LEAST_SPENT = 50  # minerals
_REAL_TIME_BUILD = 34784  # from this one on, the game's clock shows real seconds
# From the first, sc2reader tells the expansion, which for bots is the last one. The second is the map.
_OFFLINE_HANDLES = [
    SimpleNamespace(server="", hash=hashlib.sha256(b"Standard Data: Void.SC2Mod").hexdigest()),
    SimpleNamespace(server="", hash=""),
]


class Game(NamedTuple):
    """A row for each player, unless it cannot be read (`problem`). `dropped` is the filter that it fails."""

    rows: list[dict[str, Any]]
    problem: str = ""
    dropped: str = ""


def sc2reader() -> ModuleType:
    return import_extra("sc2reader", "starcraft", "Reading StarCraft II replays")


def read_game(path: Path) -> Game:
    try:
        if not path.is_file():
            raise InputError("not a file")
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"past the limit of {MAX_BYTES:,} bytes")
        data = path.read_bytes()
        if not data.startswith(b"MPQ"):
            raise InputError("not a replay" if data else "the file is empty")
        return _game(_parse(data), hashlib.sha1(data, usedforsecurity=False).hexdigest()[:10])
    except InputError as error:
        return Game([], str(error))
    except Exception:  # sc2reader lets any kind through, in words that tell a user nothing
        return Game([], "damaged, cut short, or of a version that sc2reader cannot read")


def _parse(data: bytes) -> Any:
    """Without sc2reader's factory, which is the part that can download."""

    class Replay(sc2reader().resources.Replay):  # type: ignore[misc]
        def load_details(self) -> None:
            # Games between bots are played offline and name no map on a server, which sc2reader takes for granted.
            for part in {"replay.details", "replay.details.backup"} & self.raw_data.keys():
                details = self.raw_data[part]
                details["cache_handles"] = details["cache_handles"] or _OFFLINE_HANDLES
            super().load_details()

    return Replay(io.BytesIO(data), load_level=3, engine=None, debug=False)


def _game(replay: Any, name: str) -> Game:
    if len(replay.players) != 2:
        raise InputError(f"not one against one: the number of players is {len(replay.players)}")
    stats: dict[int, list[Any]] = {}
    for event in replay.tracker_events:
        if event.name == "PlayerStatsEvent":
            stats.setdefault(event.pid, []).append(event)
    if len(stats) != 2:
        raise InputError(f"the players' statistics are lacking (version {replay.release_string}; they came with 2.0.8)")
    # Some maps number their players otherwise than the lobby does, but in the same order.
    histories = [stats[pid] for pid in sorted(stats)]
    metadata = json.loads(replay.archive.read_file("replay.gamemetadata.json") or "{}")
    apms = {entry.get("PlayerID"): entry.get("APM", math.nan) for entry in metadata.get("Players", ())}
    rows = [
        {
            "game": name,
            "player": player.pid,
            "version": replay.release_string,
            "category": replay.category,
            "human": int(player.is_human),
            "map": replay.map_name,
            "map_id": replay.map_hash[:8],
            "race": player.play_race,
            "result": player.result or "",
            "apm": float(apms.get(player.pid, math.nan)),
            "frames": replay.frames,
            "stats_frame": history[-1].frame,
        }
        | {stat: math.nan if (value := getattr(history[-1], stat)) is None else value for stat in STATS}
        for player, history in zip(replay.players, histories, strict=True)
    ]
    return Game(rows, dropped=_filter(replay, rows, histories))


def _filter(replay: Any, rows: list[dict[str, Any]], histories: list[list[Any]]) -> str:
    if any(row["apm"] == 0 for row in rows):
        return "a player made 0 actions per minute"
    if replay.frames <= _SHORTEST * (22.4 if replay.build >= _REAL_TIME_BUILD else 16):
        return f"the game lasted {_SHORTEST} seconds or less"
    for row, history in zip(rows, histories, strict=True):
        destroyed = row["ff_minerals_lost_economy"] + row["ff_minerals_lost_technology"]
        if destroyed > 0 and _bought(history[-1]) - _bought(history[0]) < _LEAST_SPENT:
            return f"a player spent under {_LEAST_SPENT} minerals and destroyed a building of their own"
    return ""


def _bought(stats: Any) -> int:
    """The minerals in all that a player has, is making or has lost. Replays hold no total of spending."""
    kinds = ("used_current", "used_in_progress", "lost")
    return sum(getattr(stats, f"minerals_{kind}_{purpose}") for kind in kinds for purpose in _PURPOSES)
