"""StarCraft II replays: mocks of sc2reader's, and the real ones with their reference figures."""

import json
import shutil
import socket
import sys
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
import sc2reader

from playbench.cli.main import main
from playbench.errors import InputError, MissingExtraError
from playbench.workflows import bias, read_replays
from playbench.workflows.replays import features, job
from support import SHARED, needs_shared

REAL = SHARED / "replays"


def mock_replay(data):
    """The file holds what sets this game apart from an ordinary one."""
    game = {"frames": 9000, "apm": 80, "players": 2, "last": {"minerals_lost_army": 500}} | json.loads(data[3:])
    start = dict.fromkeys(features.STATS, 0) | {"name": "PlayerStatsEvent", "minerals_used_current_economy": 1000}
    events = [SimpleNamespace(**start, pid=pid, frame=1) for pid in (8, 1)]
    events.append(SimpleNamespace(**start | game["last"], pid=8, frame=160))
    metadata = json.dumps({"Players": [{"PlayerID": 1, "APM": 100}, {"PlayerID": 2, "APM": game["apm"]}]})
    players = [
        SimpleNamespace(pid=1 + n, is_human=True, play_race="Zerg", result="Loss" if n else "Win") for n in range(4)
    ]
    return SimpleNamespace(
        release_string="5.0",
        build=80000,
        category="Ladder",
        map_name="=Map",
        map_hash="ab" * 16,
        frames=game["frames"],
        players=players[: game["players"]],
        tracker_events=events,
        archive=SimpleNamespace(read_file=lambda name: metadata),
    )


def test_filters_and_reasons(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(features, "_parse", mock_replay)
    monkeypatch.setattr(job, "_PATIENCE", 600)  # another process would lack the mock
    thrown = {"minerals_used_current_economy": 600, "minerals_lost_economy": 400, "ff_minerals_lost_economy": 400}
    games = {
        "a": {},
        "b/copy": {},
        "idle": {"apm": 0},
        "short": {"frames": 672},
        "longer": {"frames": 673},
        "thrown": {"last": thrown},
        "spent": {"last": thrown | {"minerals_used_in_progress_army": 50}},
        "teams": {"players": 4},
    }
    (tmp_path / "b").mkdir()
    for name, game in games.items():
        (tmp_path / f"{name}.SC2Replay").write_text("MPQ" + json.dumps(game))
    table = read_replays(tmp_path)
    assert table["file"][::2].tolist() == ["a.SC2Replay", "longer.SC2Replay", "spent.SC2Replay"]
    assert table["minerals_lost_army"][:2].tolist() == [0, 500]
    for line, reason in zip(table.left_out, ["one against one", "copy", "0 actions", "30 s", "under 50"], strict=True):
        assert reason in line
    assert read_replays(tmp_path, filters=False, checkpoint=tmp_path / "kept").games == 6
    with monkeypatch.context() as patch:
        patch.setattr(features, "_parse", None)
        assert pd.DataFrame(read_replays(tmp_path, checkpoint=tmp_path / "kept")).equals(pd.DataFrame(table))
    report = bias([tmp_path, table], folds=0)
    assert "player" not in report.features and "idle.SC2Replay: a player made 0" in str(report)
    assert main(["playthroughs", "starcraft", str(tmp_path), "--out", str(tmp_path / "t.csv"), "--json"]) == 0
    assert list(json.loads(capsys.readouterr().out)["unreadable"]) == ["teams.SC2Replay"]
    assert pd.read_csv(tmp_path / "t.csv")["map"][0] == "'=Map"


def test_damaged_files_and_a_missing_extra(tmp_path, monkeypatch):
    with pytest.raises(InputError, match=r"holds no \.SC2Replay"):
        read_replays(tmp_path)
    for name, data in {"a": b"", "b": b"<html>", "c": b"MPQ\x1b" + bytes(99)}.items():
        (tmp_path / f"{name}.sc2replay").write_bytes(data)
    reasons = read_replays(tmp_path).unreadable.values()
    assert [reason[:7] for reason in reasons] == ["the fil", "not a r", "damaged"]
    with pytest.raises(InputError, match="no replay that can be used"):
        bias([tmp_path, tmp_path])
    monkeypatch.setitem(sys.modules, "sc2reader", None)
    with pytest.raises(MissingExtraError, match=r"\[starcraft\]"):
        read_replays(tmp_path)


@needs_shared
def test_real_replays_give_the_reference_rows(tmp_path, monkeypatch):
    monkeypatch.setattr(socket, "socket", None)
    monkeypatch.setattr(job, "_PATIENCE", 0)
    for path in REAL.glob("*.SC2Replay"):
        shutil.copyfile(path, tmp_path / path.name)
    (tmp_path / "cut.SC2Replay").write_bytes((REAL / "human-4.0.SC2Replay").read_bytes()[:9000])
    table = read_replays(tmp_path, workers=2)
    assert (table.games, list(table.unreadable), table.dropped) == (9, ["cut.SC2Replay"], {})
    ours, theirs = pd.DataFrame(table), pd.read_csv(REAL / "mixed-1v1.csv")
    both = [
        each[each.game.isin(ours.game) & each.game.isin(theirs.game)].set_index(["game", "player"]).sort_index()
        for each in (ours.drop(columns="file"), theirs)
    ]
    assert len(both[0]) == 14
    pd.testing.assert_frame_equal(*both, check_dtype=False, check_index_type=False)
    assert np.isnan(table["ff_minerals_lost_army"][table["file"] == "human-2.0.8.SC2Replay"]).all()


@needs_shared
def test_a_replay_that_names_no_map_is_read(tmp_path, monkeypatch):
    read = sc2reader.readers.DetailsReader.__call__
    monkeypatch.setattr(
        sc2reader.readers.DetailsReader, "__call__", lambda *given: read(*given) | {"cache_handles": []}
    )
    shutil.copyfile(REAL / "computer-4.7.SC2Replay", tmp_path / "bots.SC2Replay")
    assert read_replays(tmp_path)["result"].tolist() == ["Loss", "Win"]


@needs_shared
def test_the_reference_figures():
    mixed = pd.read_csv(REAL / "mixed-1v1.csv")
    tables = {"wcs": REAL / "wcs-valencia-2018.csv", "human": mixed[mixed.groupby("game").human.transform("min") == 1]}
    report = bias(tables, "result", features=["frames", *features.STATS], winners_only=True)
    tests = {test.feature: test for test in report.tests}
    for name, distance, p in ("minerals_collection_rate", 0.436785, 1.7e-5), ("frames", 0.229040, 0.082):
        assert tests[name].distance == pytest.approx(distance, abs=1e-6)
        assert tests[name].p == pytest.approx(p, rel=0.03)
    assert sum(test.p < 0.05 for test in report.tests) == 4
    assert report.accuracy("wcs", "wcs").accuracy == pytest.approx(0.948, abs=0.015)
    assert report.accuracy("wcs", "human").accuracy == pytest.approx(0.809, abs=0.03)
    print(report)
