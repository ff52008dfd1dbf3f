import os
import subprocess
import sys
import tracemalloc
from itertools import combinations

import numpy as np
import pytest
from PIL import Image, ImageSequence

from playbench.envs.mario import Game
from playbench.envs.mario.codes import Button, Kind, Status, Tile
from playbench.envs.mario.drawing import (
    MAX_PIXELS,
    draw_game,
    draw_legend,
    draw_level,
    save_gif,
    save_picture,
)
from playbench.envs.mario.replay import replay
from playbench.errors import InputError, LimitError, OverwriteError
from playbench.levels import Level
from support import ROOT

RIGHT, JUMP, DOWN, SPEED = Button.RIGHT, Button.JUMP, Button.DOWN, Button.SPEED
HOP = [RIGHT] * 10 + [RIGHT | JUMP] * 8 + [RIGHT] * 200
PATH = (0xD6, 0x18, 0x6E)


def level_of(*rows, width=20, height=14):
    """The rows at the bottom left of an empty level; a row of ground is continued to the right."""
    rows = [""] * (height - len(rows)) + list(rows)
    return Level.parse("\n".join(row.ljust(width, "X" if row.endswith("X") else "-") for row in rows))


FLAT = level_of("-M", "X")


def cell(image, column, row):
    return image[16 * row : 16 * row + 16, 16 * column : 16 * column + 16]


def grey(image):
    return np.asarray(Image.fromarray(image).convert("L"), int)


def played(level, actions, **options):
    game = Game(level, **options)
    for action in actions:
        game.step(action)
    return game


def test_every_tile_has_its_own_picture_even_in_grey():
    level = level_of(
        "-X#SCQ?DUL12o|-%-%%%-*-tt-t--t",
        "---------------------*-tt-t-<t",
        "M--------------------*--------",
        "X",
        width=34,
    )
    tiles, image = Game(level).tiles(), draw_level(level)
    assert set(tiles.flat) == set(Tile)
    pictures = {tile: grey(cell(image, *np.argwhere(tiles == tile)[0][::-1])) for tile in Tile}
    for one, other in combinations(Tile, 2):
        # Far more than the scenery behind them differs by.
        assert (abs(pictures[one] - pictures[other]) > 20).sum() >= 8, (one, other)


def test_every_walker_has_its_own_outline_at_its_mark():
    empty = draw_level(FLAT)
    outlines = [(draw_level(level_of(f"-M------{mark}", "X")) != empty).any(axis=2) for mark in "gGrRkKyY"]
    for outline in outlines:
        rows, columns = outline.nonzero()
        assert rows.max() == 13 * 16 - 1
        assert abs(columns.mean() - (8 * 16 + 8)) < 2
    assert all((one != other).sum() > 30 for one, other in combinations(outlines, 2))


def test_a_plant_peeks_out_above_its_pipe():
    bare, planted = (draw_level(level_of(f"-----{pipe}", f"-M---{pipe}", "X")) for pipe in ("tt", "TT"))
    rows, columns = (bare != planted).any(axis=2).nonzero()
    assert rows.max() == 11 * 16 - 1
    assert columns.min() > 5 * 16 and columns.max() < 7 * 16


@pytest.mark.parametrize(
    ("kind", "rows", "mode", "actions"),
    [
        (Kind.MUSHROOM, ("-?", "", "-M"), 0, [0, 0] + [JUMP] * 14),
        (Kind.FLOWER, ("-?", "", "", "-M"), 1, [0, 0] + [JUMP] * 14),
        (Kind.ONE_UP, ("-L", "", "-M"), 0, [0, 0] + [JUMP] * 14),
        (Kind.FIREBALL, ("-M",), 2, [SPEED, 0, 0]),
        (Kind.BULLET, ("-M----------B",), 0, [0] * 105),
        (Kind.SHELL, ("-M", "", "-k"), 0, [0] * 9),
        (Kind.PLANT, ("--------TT", "-M------TT"), 0, [0] * 30),
        (Kind.WINGED_SPIKY, ("-M--------Y",), 0, [0] * 6),
    ],
)
def test_a_frame_shows_each_sprite_where_it_is(kind, rows, mode, actions):
    game = played(level_of(*rows, "X", height=16), actions, mode=mode)
    (body,) = game.bodies()[game.bodies()["kind"] == kind]
    x, y = round(float(body["x"])), round(float(body["y"]))
    assert (grey(draw_game(game))[y - 7 : y - 1, x - 4 : x + 4] < 170).sum() >= 8


def test_the_player_looks_different_in_every_form_and_pose():
    level = level_of("-M", "X", height=16)
    poses = ([0, 0], [0, 0, JUMP, JUMP], [RIGHT] * 5, [RIGHT] * 8, [0, Button.LEFT], [0, 0, DOWN])
    pictures = []
    for mode in range(3):
        for actions in poses[: 6 if mode else 5]:
            game = played(level, actions, mode=mode)
            x, y = round(game.x), round(game.y)
            pictures.append((grey(draw_game(game))[y - 28 : y + 1, x - 8 : x + 8] // 100).tobytes())
    assert len(set(pictures)) == len(pictures)


def test_grass_grows_only_on_exposed_ground():
    image = draw_level(level_of("M--#-o", "XXXXXX", "X")).astype(int)
    green = [[(c[..., 1] > c[..., 0]).any() for c in (cell(image, x, y) for x in (2, 3, 5))] for y in (12, 13)]
    assert green == [[True, False, True], [False, False, False]]


@pytest.mark.parametrize(("secret", "disguise"), ["1-", "2-", "CS", "US", "LS"])
def test_a_frame_keeps_the_secrets_that_the_level_picture_tells(secret, disguise):
    one, other = (level_of(f"-----{symbol}", "", "-M", "X") for symbol in (secret, disguise))
    assert np.array_equal(draw_game(Game(one)), draw_game(Game(other)))
    assert not np.array_equal(draw_level(one), draw_level(other))


@pytest.mark.parametrize("scale", [1, 3])
def test_the_path_lies_where_the_player_went(scale):
    game, points = Game(FLAT), []
    for action in HOP:
        game.step(action)
        points.append((game.x, game.y - 7))
    points = np.array(points)
    image = draw_level(FLAT, HOP, scale=scale)
    line = np.argwhere(abs(image.astype(int) - PATH).max(axis=2) < 40)[:, ::-1] / scale
    distances = np.linalg.norm(line[:, np.newaxis] - points, axis=2)
    assert distances.min(axis=1).max() < 8
    assert distances.min(axis=0)[(points[:, 0] > 36) & (points[:, 0] < game.x - 8)].max() < 3
    x, y = (points[9] * scale).astype(int)
    assert image[y, x].min() > 230, "the take-off is a ring with a white middle"


def test_a_fall_and_a_stop_are_marked_inside_the_picture():
    pit = level_of("-M", "XXXX----X")
    plain = draw_level(pit)
    marks = []
    for actions, status in (([RIGHT] * 60, Status.LOSE), ([RIGHT] * 8, Status.RUNNING)):
        game = played(pit, actions)
        assert game.status == status
        x, y = [(it.x, it.y - 7) for it in replay(Game(pit), actions) if it.y - 7 < 14 * 16][-1]
        x, y = round(x), min(round(y), 14 * 16 - 7)
        spot = np.s_[y - 4 : y + 4, x - 4 : x + 4]
        marks.append(grey(draw_level(pit, actions)[spot]))
        assert (abs(marks[-1] - grey(plain[spot])) > 80).sum() > 16
    assert abs(marks[0] - marks[1]).mean() > 30


@pytest.mark.parametrize(("width", "height"), [(1, 2), (5, 3), (40, 14), (16, 16), (30, 60)])
def test_levels_of_any_shape_stand_on_the_bottom_of_a_frame_of_one_size(width, height):
    level = level_of("M", "X", width=width, height=height)
    picture = draw_level(level, [])
    frame = draw_game(Game(level, camera_width=320))
    assert picture.shape == (16 * height, 16 * width, 3)
    assert frame.shape == (256, 320, 3)
    left = max(0, (320 - 16 * width) // 2)
    assert np.array_equal(frame[-16:, left : left + 16], picture[-16:, :16])


def test_a_scrolled_frame_shows_the_same_ground_as_the_level_picture():
    level = level_of("-M", "X", "X#X#XX##X" * 9, "X", width=81, height=30)
    game, picture = Game(level), draw_level(level)
    for _ in range(60):
        game.step(RIGHT | SPEED)
        left = round(game.camera_x)
        assert np.array_equal(draw_game(game)[-28:-20], picture[-28:-20, left : left + 256])
    assert left > 256


def test_the_status_line_follows_coins_jumps_and_time():
    coin = level_of("-Mo", "X")
    games = [
        played(FLAT, [RIGHT] * 6, timer=30),
        played(coin, [RIGHT] * 6, timer=30),
        played(FLAT, [0, 0, JUMP], timer=30),
        played(FLAT, [0] * 40, timer=30),
    ]
    assert len({draw_game(game)[:16].tobytes() for game in games}) == 4


def test_scale_repeats_pixels():
    assert np.array_equal(draw_level(FLAT, scale=3), draw_level(FLAT).repeat(3, axis=0).repeat(3, axis=1))


@pytest.mark.parametrize("scale", [1, 2])
def test_a_gif_holds_exactly_the_games_frames_at_its_speed(tmp_path, scale):
    level, actions = level_of("----o", "-M-----Q", "X", width=24), [0] * 3 + [RIGHT | SPEED | JUMP] * 200
    save_gif(level, actions, tmp_path / "run.gif", mode=1, camera_width=320, scale=scale)
    game, durations = Game(level, mode=1, camera_width=320), []
    with Image.open(tmp_path / "run.gif") as gif:
        assert gif.info["loop"] == 0
        for frame, action in zip(ImageSequence.Iterator(gif), actions, strict=False):
            assert np.array_equal(frame.convert("RGB"), draw_game(game, scale=scale))
            durations.append((frame.info["duration"], game.status))
            game.step(action)
    assert durations == [(30, Status.RUNNING)] * (len(durations) - 1) + [(1200, Status.WIN)]


def test_a_long_gif_is_not_held_in_memory(tmp_path):
    save_gif(FLAT, [], tmp_path / "warm.gif")
    tracemalloc.start()
    save_gif(FLAT, [0] * 200, tmp_path / "long.gif", timer=0)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 3_000_000
    assert (tmp_path / "long.gif").stat().st_size < 30_000, "a frame that changes nothing costs a few bytes"


def test_files_are_not_replaced_unasked(tmp_path):
    image = draw_level(FLAT)
    for name, save in (
        ("a.png", lambda path, **options: save_picture(image, path, **options)),
        ("a.gif", lambda path, **options: save_gif(FLAT, [0], path, **options)),
    ):
        (tmp_path / name).write_text("mine")
        with pytest.raises(OverwriteError):
            save(tmp_path / name)
        assert (tmp_path / name).read_text() == "mine"
        save(tmp_path / name, overwrite=True)
    with Image.open(tmp_path / "a.png") as saved:
        assert np.array_equal(saved, image)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda folder: draw_level(FLAT, scale=0), InputError, "scale"),
        (lambda folder: draw_game(Game(FLAT), scale=1.5), InputError, "scale"),
        (lambda folder: draw_legend(17), InputError, "scale"),
        (lambda folder: draw_level(level_of("X", width=10_000), scale=2), LimitError, "lower the scale"),
        (lambda folder: save_gif(FLAT, [0] * 20_000, folder / "a.gif", timer=0), LimitError, "20,001 frames"),
        (lambda folder: save_gif(FLAT, [0] * 1000, folder / "a.gif", scale=16), LimitError, "pixels in all"),
        (lambda folder: save_gif(FLAT, [0, 0, 99], folder / "a.gif"), InputError, "action"),
        (lambda folder: save_gif(FLAT, [0], folder / "a.mp4"), InputError, r"end in \.gif"),
        (lambda folder: save_picture(np.zeros((4, 4)), folder / "a.png"), InputError, "shape"),
    ],
)
def test_bad_requests_are_refused_and_leave_no_file(tmp_path, call, error, message):
    with pytest.raises(error, match=message):
        call(tmp_path)
    assert not list(tmp_path.iterdir())


def test_a_level_of_ten_thousand_columns_is_drawn_to_its_end():
    level = level_of("-" * 9_980 + "M", "X", width=10_000, height=16)
    image = draw_level(level, [RIGHT] * 100)
    assert image.shape == (256, 160_000, 3) and image[..., 0].size <= MAX_PIXELS
    assert np.array_equal(cell(image, 9_999, 15), cell(image, 5, 15))
    (columns,) = (abs(image[14 * 16 + 8].astype(int) - PATH).max(axis=1) < 40).nonzero()
    assert set(columns // 16) >= set(range(9_981, 9_999))


def test_a_long_picture_has_no_seams():
    # The scenery repeats every 40 columns, and so does this level.
    image = draw_level(level_of("-------Y-------TT------G---------------K" * 20, "XX-XXXXXXX" * 80, width=800))
    periods = image.reshape(14 * 16, 20, 40 * 16, 3)[:, 1:-1]
    assert (periods == periods[:, :1]).all()


def test_the_legend_in_the_docs_is_current():
    with Image.open(ROOT / "docs" / "legend.png") as saved:
        assert np.array_equal(saved, draw_legend()), "save_picture(draw_legend(), 'docs/legend.png', overwrite=True)"


def test_drawing_is_silent_and_starts_no_display():
    script = (
        "import os; from playbench.envs.mario.drawing import draw_legend; draw_legend(); import pygame;"
        "assert not pygame.display.get_init() and 'SDL_VIDEODRIVER' not in os.environ"
    )
    environment = {key: value for key, value in os.environ.items() if not key.startswith(("SDL", "PYGAME", "DISPLAY"))}
    done = subprocess.run([sys.executable, "-c", script], env=environment, capture_output=True, text=True, check=False)
    assert (done.returncode, done.stdout) == (0, ""), done.stderr
