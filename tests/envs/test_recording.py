import json
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from playbench.agents import rollout
from playbench.envs import mp4
from playbench.envs.mario.drawing import draw_game, save_video
from playbench.envs.mario.recording import MAX_FILE_BYTES, Playthrough, Recording
from playbench.errors import InputError, LimitError, MissingExtraError, OverwriteError, PlaybenchError
from support import level_of, levels, replayed

LEVEL = level_of(*["-" * 24] * 4, "M" + "-" * 12 + "g---------F", "XXXXXX--XXXXXXXXXXXXXXXX")


@pytest.fixture
def won():
    return Playthrough.of(LEVEL, rollout(LEVEL).actions, "astar")


@given(levels(), st.lists(st.tuples(st.integers(0, 31), st.integers(1, 30))), st.sampled_from([None, 0, 1.5]))
def test_a_saved_recording_replays_the_same(tmp_path_factory, level, runs, timer):
    path, settings = tmp_path_factory.mktemp("saved") / "a.json", {"mode": len(runs) % 3, "timer": timer}
    actions = np.array([action for action, count in runs for _ in range(count)], int)
    played = Playthrough.of(level, actions, 'Zoë "1"', camera_width=320, **settings)
    recording = Recording([played, Playthrough.of(LEVEL, []), played])
    recording.save(path)
    loaded = Recording.load(path)
    assert loaded == recording and len(json.loads(path.read_text())["levels"]) == 2
    assert loaded[2].result() == replayed(level, actions[: len(played.actions)], camera_width=320, **settings).result()
    assert len(list(loaded.replay())) == 2 * len(played.actions) + 3


def test_a_file_of_version_1_is_read_and_written(tmp_path):
    outcome = {"status": 0, "ticks": 6, "x": 8.0, "y": 15.0, "mode": 0, "coins": 0, "kills": 0, "jumps": 0}
    entry = {"level": 0, "actions": "0x4 4", "player": "me", "mode": 0, "timer": None, "camera_width": 256}
    content = {
        "format": "playbench-mario-recording",
        "version": 1,
        "levels": [["M--F", "XXXX"]],
        "playthroughs": [entry | {"outcome": outcome}],
    }
    (tmp_path / "a.json").write_text(json.dumps(content), encoding="utf-16")
    recording = Recording.load(tmp_path / "a.json")
    assert list(recording[0].actions) == [0, 0, 0, 0, 4] and recording[0].result().ticks == 6
    with pytest.raises(OverwriteError):
        recording.save(tmp_path / "a.json")
    recording.save(tmp_path / "b.json")
    assert json.loads((tmp_path / "b.json").read_text()) == content


@pytest.mark.parametrize(
    ("name", "value", "cause"),
    [
        ("version", 2, "version 2.*upgrade"),
        ("version", "1", "damaged"),
        ("format", "other", "not a recording"),
        ("levels", [[1]], "damaged"),
        ("levels", [["M~", "XX"]], "not a symbol"),
        ("playthroughs", [], "damaged"),
        ("playthroughs", [7], "playthrough 1: .*damaged"),
        ("playthroughs", [{}] * 10_001, "at most 10,000"),
        ("level", 1, "level must be"),
        ("mode", 3, "mode must be"),
        ("timer", float("nan"), "timer must be"),
        ("outcome", {}, "'status' is missing"),
        ("actions", "2 32", "'32' is not an action"),
        ("actions", "2x0", "not an action"),
        ("actions", "2x999999999999", "5,000,000 steps"),
        ("actions", "2x5", "replay differs"),
        ("mode", 2, "replay differs"),
    ],
)
def test_a_changed_file_is_refused(tmp_path, won, name, value, cause):
    path = tmp_path / "a.json"
    Recording([won]).save(path)
    content = json.loads(path.read_text())
    (content if name in content else content["playthroughs"][0])[name] = value
    path.write_text(json.dumps(content))
    with pytest.raises(InputError, match=cause):
        Recording.load(path)[0].result()


def test_what_is_no_recording_is_refused(tmp_path, won):
    path = tmp_path / "a.json"
    Recording([won]).save(path)
    for data in (b"", b"\xff\x00\x81", b"[]", b"[" * 100_000, b"1" * 5000, path.read_bytes()[:-20]):
        path.write_bytes(data)
        with pytest.raises(InputError, match=r"a\.json: this is not a recording"):
            Recording.load(path)
    path.write_bytes(b" " * (MAX_FILE_BYTES + 1))
    with pytest.raises(LimitError, match="bytes"):
        Recording.load(path)


def test_a_damaged_file_is_read_or_refused(tmp_path, won):
    Recording([won]).save(path := tmp_path / "a.json")
    data, rng, refused = path.read_bytes(), np.random.default_rng(0), 0
    for place, byte in zip(rng.integers(len(data), size=200), rng.choice(list(b'09-."[]{}x\\\xff'), 200), strict=True):
        path.write_bytes(data[:place] + bytes([byte]) + data[place + 1 :])
        try:
            Recording.load(path)[0].result()
        except InputError:
            refused += 1
    assert 100 < refused < 200


def test_a_gif_shows_playthroughs_in_turn(tmp_path, won):
    recording = Recording([Playthrough.of(LEVEL, [2] * 5, mode=2), won])
    save_video(recording, tmp_path / "a.gif", scale=1)
    with Image.open(tmp_path / "a.gif") as gif:
        for index, game in enumerate(recording.replay()):
            gif.seek(index)
            assert np.array_equal(gif.convert("RGB"), draw_game(game))
            assert gif.info["duration"] == (1200 if index in (5, gif.n_frames - 1) else 30)


@pytest.mark.parametrize(("width", "scale"), [(256, 2), (101, 1)])
def test_an_mp4_decodes_to_the_games_frames(tmp_path, won, width, scale):
    path = tmp_path / "-a: b.MP4"
    playthrough = Playthrough.of(LEVEL, won.actions, camera_width=width)
    reader = pytest.importorskip("imageio_ffmpeg").read_frames
    save_video([playthrough], path, scale=scale)
    about, *frames = reader(str(path))
    assert about["codec"] == "h264" and about["pix_fmt"].startswith("yuv420p") and about["fps"] == 33.33
    assert len(frames) == len(playthrough.actions) + 40
    assert path.read_bytes().index(b"moov") < path.read_bytes().index(b"mdat"), "it plays before it has all loaded"
    for game, frame in zip(playthrough.replay(), frames, strict=False):
        decoded = np.frombuffer(frame, np.uint8).reshape(256 * scale, -1, 3)[:, : width * scale]
        assert np.abs(decoded.astype(int) - draw_game(game, scale=scale)).mean() < 3


def test_a_video_that_fails_leaves_no_file(tmp_path, won, monkeypatch):
    pytest.importorskip("imageio_ffmpeg")
    with pytest.raises(InputError, match="differs"):
        save_video([Playthrough(**vars(won) | {"mode": 1})], tmp_path / "a.mp4")
    with pytest.raises(LimitError, match="wide"):
        save_video([Playthrough.of(LEVEL, [], camera_width=4096)], tmp_path / "a.mp4")
    monkeypatch.setattr(mp4, "_ENCODING", "-c:v none")
    with pytest.raises(PlaybenchError, match=r"could not write the MP4: .*none"):
        save_video([won], tmp_path / "a.mp4")
    monkeypatch.setitem(sys.modules, "imageio_ffmpeg", None)
    with pytest.raises(MissingExtraError, match="video"):
        save_video([won], tmp_path / "a.mp4")
    assert not list(tmp_path.iterdir())
