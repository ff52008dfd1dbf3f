"""Input past each limit of the docs is refused by name, in a process that has little memory and time to spare."""

import functools
import gzip
import linecache
import os
import re
import resource
import shutil
import subprocess
import sys
import time
import tracemalloc
import zipfile
from pathlib import Path

import gymnasium
import numpy as np
import pytest

from plain_games import Vault
from playbench import agents, optim, records, suites
from playbench import workflows as flows
from playbench.agents import general
from playbench.cli.main import app
from playbench.envs import mario, toptrumps
from playbench.envs.general import PlainGame
from playbench.envs.mario import drawing
from playbench.envs.toptrumps.drawing import draw_deck
from playbench.errors import PlaybenchError
from playbench.levels import Deck, GeneratedLevels, Generator, Level, PtspMap, RectangleLevel, load_levels, train
from playbench.levels.decoder import Layer
from playbench.optim import tours
from playbench.workflows.serving import Server

SPARE_BYTES = 400_000_000
SECONDS_A_CALL = 120  # of CPU; a few calls may have to compile a kernel
SIZE = Path("/proc/self/statm")
VAST = 10**12
LEVEL, DECK = Level.parse("M--F\nXXXX"), Deck([[1, 2], [2, 1]])
JUDGES = {"judge": "astar", "stand_in": "scared", "measure": "completion"}
OWN = {"code": "own.py:f", "lower": 0, "upper": 1, "dimension": 2}


def zeros(*shape):
    """An array that takes no memory."""
    return np.broadcast_to(np.uint8(0), shape)


def file(name, content, size=None):
    """With a size, the rest is a hole."""
    with Path(name).open("wb") as opened:
        opened.write(content.encode() if isinstance(content, str) else content)
        opened.truncate(size)
    return name


def hole(name, size):
    return file(name, "", min(size, 10**10))


def npy(*shape):
    np.lib.format.open_memmap("a.npy", "w+", np.uint8, tuple(min(side, 10**7) for side in shape))
    return "a.npy"


def bomb(name, size, *members):
    """An archive whose last member is listed as unpacking to so many bytes."""
    with zipfile.ZipFile(name, "w", zipfile.ZIP_DEFLATED) as archive:
        for member in members:
            archive.writestr(member, "")
        archive.getinfo(members[-1]).file_size = size
    return name


def command(line):
    app(line.split(), standalone_mode=False)


def played(steps, camera_width=256):
    return mario.Playthrough(LEVEL, bytes(steps), "", 0, None, camera_width, {})


def recorded(actions):
    mario.Recording([played(1)]).save("a.json", overwrite=True)
    return file("a.json", Path("a.json").read_text().replace('"actions": "0"', f'"actions": "{actions}"'))


def network(*shapes, weight=0):
    layers = [Layer(np.broadcast_to(np.float32(weight), shape), np.zeros(shape[1], np.float32)) for shape in shapes]
    return Generator(layers, {})


@functools.cache
def plain(**changes):
    return PlainGame(type("Changed", (Vault,), changes))


def search(**options):
    return optim.Optimizer(**{"lower": [0, 0], "upper": 1, "budget": 10} | options)


def study(**keys):
    file("own.py", "f = sum")
    return flows.Study.load({"algorithms": ["random"], "problems": [OWN], "budget": 10} | keys)


def walk(variables=2, **options):
    return flows.walk(sum, zeros(variables), 1, **options)


def table(columns=2):
    return {f"c{column}": [1, 2, 3] for column in range(columns)}


# Each is called with the number just past its limit, and with a vast one.
SIZES = [
    (50_000, lambda n: Level.from_array(zeros(2, n), "dagstuhl")),
    (50_000, lambda n: Level.from_grid(zeros(14, n))),
    (50_000, lambda n: Level.load(npy(2, n), "dagstuhl")),
    (256, lambda n: Level.from_array(zeros(n, 2), "dagstuhl")),
    (2_000_000, lambda n: Level.from_array(zeros(100, n // 100 + 1), "dagstuhl")),
    (50_000, lambda n: Generator.builtin().level(zeros(n // 28 * 10 + 10))),
    (8_000_000, lambda n: Level.load(hole("a.txt", n))),
    (8_000_000, lambda n: command(f"render {hole('a.txt', n)} --out a.png")),
    (200_000_000, lambda n: load_levels(hole("a.json", n), "gbea")),
    (100_000, lambda n: flows.check(GeneratedLevels(Generator.builtin()), count=n)),
    (100_000, lambda n: flows.check(npy(n, 2, 2), dialect="dagstuhl")),
    (100_000, lambda n: flows.check(LEVEL, episodes=n)),
    (100_000, lambda n: mario.Game(LEVEL, timer=n)),
    (4096, lambda n: mario.Game(LEVEL, camera_width=n)),
    (100, lambda n: flows.design_level(maximize="jumps", segments=n)),
    (2_000_000, lambda n: GeneratedLevels(Generator.builtin()).take(n)),
    (16, lambda n: drawing.draw_level(LEVEL, scale=n)),
    (16, lambda n: drawing.draw_legend(n)),
    (5_000_000, lambda n: mario.Recording.load(recorded(f"0x{min(n, 10**9 - 1)}"))),
    (32_000_000, lambda n: mario.Recording.load(hole("a.json", n))),
    (10_000, lambda n: mario.Recording(played(0) for _ in range(n))),
    # Generators
    (VAST, lambda n: Generator.builtin().level([n] * 10)),
    (256, lambda n: train([LEVEL], latent_size=n)),
    (64_000_000, lambda n: Generator.load(hole("a.pth", n))),
    (64_000_000, lambda n: Generator.load(bomb("a.npz", n, "header.npy"))),
    (65_504, lambda n: network((2, 2, 4, 4), (2, 13, 4, 4), weight=n)),
    # Decks
    (2000, lambda n: Deck(zeros(n, 2))),
    (50, lambda n: Deck(zeros(2, n))),
    (2000, lambda n: flows.design_deck(cards=n)),
    (100_000, lambda n: flows.design_deck(episodes=n)),
    (100_000_000, lambda n: Deck.load(hole("a.csv", n))),
    (250_000_000, lambda n: Deck.load(bomb("a.xlsx", n, "xl/workbook.xml"))),
    (6, lambda n: toptrumps.Rules(players=n)),
    (100_000, lambda n: toptrumps.Rules(max_rounds=n)),
    (10_000_000, lambda n: agents.play_deck(DECK, episodes=n)),
    (10_000_000, lambda n: suites.measure_deck(DECK, "f3", episodes=n)),
    (10_000_000, lambda n: flows.balance(Deck.example(), episodes=n)),
    (10_000_000, lambda n: command(f"play toptrumps --agent p4 --no-window --episodes {n}")),
    # The other games
    (2048, lambda n: PtspMap(zeros(2, n), (0, 0), [(1, 1)])),
    (50, lambda n: PtspMap(zeros(2, 2), (0, 0), zeros(n, 2))),
    (20_000_000, lambda n: PtspMap.load(hole("a.map", n))),
    (16, lambda n: RectangleLevel((99, 99), zeros(n, 2))),
    (200, lambda n: RectangleLevel((99, 99), [(99, 99)], zeros(n, 4))),
    (4_000_000, lambda n: RectangleLevel.load(hole("a.xml", n))),
    (2000, lambda n: tours.find_tour(zeros(min(n, 10**6), min(n, 10**6)))),
    (10_000, lambda n: tours.Genetic(population=n)),
    (10_000_000, lambda n: tours.find_tour(zeros(3, 3), iterations=n)),
    (10_000_000, lambda n: tours.Criterion(patience=n)),
    (1000, lambda n: flows.study_tours(runs=n)),
    (1000, lambda n: plain(actions=range(n))),
    # Environments
    (100, lambda n: gymnasium.make("playbench/Mario-v0", frame_skip=n)),
    (100, lambda n: gymnasium.make("playbench/Cards-v0", frame_skip=n)),
    (100, lambda n: GeneratedLevels(Generator.builtin(), segments=n)),
    (4_194_304, lambda n: gymnasium.make_vec("playbench/Mario-v0", n)),
    (4_194_304, lambda n: gymnasium.make_vec("playbench/TopTrumps-v0", n)),
    (4_194_304, lambda n: gymnasium.make_vec("playbench/Motif-v0", n)),
    (1_000_000, lambda n: command(f"play mario --agent astar --no-window --episodes {n}")),
    (1_000_000, lambda n: command(f"play cards --agent mcts --no-window --episodes {n}")),
    # Agents
    (VAST, lambda n: agents.rollout(LEVEL, budget=n)),
    (VAST, lambda n: agents.solve(LEVEL, budget=n)),
    (2**64 - 1, lambda n: agents.rollout(LEVEL, seed=n)),
    (2**64 - 1, lambda n: agents.rollout(LEVEL, episode=n)),
    (2_000_000, lambda n: agents.evaluate(LEVEL, episodes=n)),
    (2_000_000, lambda n: agents.evaluate(GeneratedLevels(Generator.builtin()), count=n)),
    (65_536, lambda n: agents.evaluate(LEVEL, batch_size=n)),
    (1024, lambda n: agents.evaluate(LEVEL, workers=n)),
    (256, lambda n: suites.Objective(maximize="jumps", episodes=n)),
    (100_000, lambda n: agents.difficulty(LEVEL, episodes=n)),
    (64, lambda n: agents.Policy(sum, frame_stack=n)),
    (10**9, lambda n: general.play_game(plain(), "mcts", budget=n)),
    (10**9, lambda n: PlainGame(Vault, budget=n)),
    (10**10, lambda n: general.learn(plain(), effort=n)),
    (100_000, lambda n: general.train(plain(), generations=n)),
    (100, lambda n: general.train(plain(), length=n)),
    (20_000_000, lambda n: general.Knowledge.load(hole("a.json", n))),
    (20_000_000, lambda n: general.Trained.load(hole("a.json", n))),
    (500_000_000, lambda n: general.train(plain(), effort=10_000, checkpoint=hole("a.json", n))),
    (100_000, lambda n: flows.rerun_tables(episodes=n)),
    # Optimisers
    (100_000, lambda n: search(lower=zeros(n))),
    (20, lambda n: search(objectives=n)),
    (100_000, lambda n: search(algorithm="cma", population=n)),
    (1000, lambda n: optim.Surrogate(size=n)),
    (1000, lambda n: optim.Ego(design=n)),
    (1000, lambda n: optim.Sapeo(patience=n)),
    # Studies and the other workflows
    (1_000_000, lambda n: flows.Study.load(hole("a.toml", n))),
    (1_000_000, lambda n: command(f"run {hole('a.toml', n)} --show")),
    (1_000_000, lambda n: study(seeds=n)),
    (1_000_000, lambda n: study(seeds=range(n))),
    (1_000_000, lambda n: study(seeds=f"1-{min(n, 10**9 - 1)}")),
    (100_000_000, lambda n: study(budget=n)),
    (100_000, lambda n: study(problems=[OWN | {"dimension": n}])),
    (10_000_000, lambda n: flows.run_study(study(), "out", batch=(1, n))),
    (10_001, lambda n: walk(points=n)),
    (100_000, lambda n: walk(samples=n)),
    (20_000, lambda n: flows.compare_judges(**JUDGES, count=n)),
    (1000, lambda n: flows.compare_judges(**JUDGES, runs=n)),
    (256, lambda n: flows.compare_judges(**JUDGES, episodes=n)),
    (100_000, lambda n: flows.judged_by("p4", game="toptrumps", episodes=n)),
    (100_000, lambda n: flows.fit_stand_in(sum, sum, [0], [1], samples=n)),
    (10_000_000, lambda n: flows.StandInModel.load(hole("a.json", n), sum)),
    (512, lambda n: Server([0], max_clients=n)),
    (400, lambda n: Server(0 for _ in range(n))),
    (30, lambda n: flows.bias([table(), table()], folds=n)),
    (250_000, lambda n: flows.mario_table(LEVEL, episodes=n)),
    (250_000, lambda n: flows.deck_table(DECK, episodes=n)),
    (64_000_000, lambda n: suites.best_known(suites.problem("top-trumps", 1, 1, 88), bomb("a.npz", n, "header.npy"))),
]

# Each has the words that its error must hold.
OTHERS = [
    ("2,000,000 cells", lambda: load_levels(file("a.json", "[[[" + "{}," * 10**7 + "0]]]"), "gbea")),
    ("2,000,000 cells", lambda: Level.parse("[[" + "{}," * 10**7 + "0]]", "gbea")),
    ("256 rows", lambda: Level.parse("XX\n" * 100_000)),
    ("nested too deeply", lambda: Level.parse("[" * 10**6, "gbea")),
    ("damaged", lambda: mario.Recording.load(file("a.json", "[" * 10**6))),
    ("damaged", lambda: general.Knowledge.load(file("a.json", "[" * 10**6))),
    ("not TOML", lambda: flows.Study.load(file("a.toml", "a = " + "[" * 10**5))),
    ("holds no levels", lambda: RectangleLevel.load(file("a.xml", "<a>" * 10**4 + "</a>" * 10**4))),
    ("20,000,000 bytes", lambda: PtspMap.load(file("a.gz", gzip.compress(bytes(10**6)) * 5000))),
    ("2,048 pixels", lambda: PtspMap.parse("type octile\nheight 999999999\nwidth 9\nmap\n")),
    ("2,048 pixels", lambda: PtspMap.parse("type octile\nheight 2\nwidth 2\nmap\n" + "..\n" * 6_600_000)),
    ("1000 seconds", lambda: RectangleLevel((99, 99), [(99, 99)], time_limit=1001)),
    ("64,000,000", lambda: drawing.draw_level(Level.from_array(zeros(40, 40_000), "dagstuhl"))),
    ("20,000", lambda: drawing.save_video([played(20_000)], "a.gif")),
    ("8,000,000,000", lambda: drawing.save_video([played(600)], "a.gif", scale=16)),
    ("1,024", lambda: network((1025, 2, 4, 4), (2, 13, 4, 4))),
    ("12 layers", lambda: network(*[(13, 13, 4, 4)] * 13)),
    ("200,000,000", lambda: network((2, 1, 4, 4), *[(1, 1, 4, 4)] * 2, (1, 500, 4, 4), (500, 13, 9, 9))),
    ("1e+100", lambda: Deck([[1.1e100], [0]])),
    ("1e+100", lambda: suites.Objective(target="jumps=1.1e100")),
    ("250,000 rows", lambda: Deck.load(file("a.csv", "1\n" * 250_001))),
    ("1,000 columns", lambda: Deck.load(file("a.csv", "11," * 10**7))),
    ("1,000 rows", lambda: Deck.load(file("a.csv", "1,2\n" * 1001), cards_in="columns")),
    ("2,000", lambda: Deck.load(file("a.csv", "a,b\n" + "1,2\n" * 2001))),
    ("1,000 cards", lambda: suites.DeckFitness(Deck(zeros(1001, 6))).f1),
    ("32 cards", lambda: suites.DeckFitness(Deck(zeros(33, 12))).f1),
    ("64,000,000", lambda: draw_deck(Deck(zeros(2000, 50)))),
    ("20 cities", lambda: tours.find_tour(zeros(21, 21), "exact")),
    ("2,000 data", lambda: plain(objects=lambda _: {"player": dict.fromkeys(map(str, range(2001)), 0)})),
    ("2,000", lambda: search(population=2001)),
    ("2,000", lambda: search(algorithm=optim.Sapeo(), population=2001)),
    ("100,000,000", lambda: search(lower=zeros(1001), algorithm="random", population=100_000)),
    ("1e+12", lambda: search(upper=VAST + 1, integers=True)),
    ("1,000 algorithms", lambda: study(algorithms=["random"] * 1001)),
    ("10,000,000 runs", lambda: study(seeds=100_000, problems=["bbob"])),
    ("1,000,000 variables", lambda: study(problems=[OWN | {"dimension": 10**5, "name": f"p{n}"} for n in range(11)])),
    ("1,000,000 points", lambda: walk(100, points=10_001)),
    ("at most 99,502", lambda: walk(201, samples=100_000)),
    ("0.001", lambda: flows.compare_judges(**JUDGES, alpha=0.0009)),
    ("0.001", lambda: flows.bias([table(), table()], alpha=0.0009)),
    ("8 tables", lambda: flows.bias([table()] * 9)),
    ("200", lambda: flows.bias([table(201), table(201)])),
    # A vast file where a checkpoint should be
    ("checkpoint", lambda: flows.balance(Deck.example(), workers=1, checkpoint=hole("a.json", VAST))),
    ("checkpoint", lambda: optim.minimize(sum, [0], [1], budget=5, checkpoint=hole("a.log", VAST))),
    ("checkpoint", lambda: flows.mario_table(LEVEL, checkpoint=hole("a.log", VAST))),
]


def calls():
    """Each call's name, the words that its error must hold, the call and its arguments."""
    for limit, call in SIZES:
        for size in limit + 1, max(VAST, 1000 * limit):
            yield f"{line_of(call)} n={size}", limit, call, [size]
    for words, call in OTHERS:
        yield line_of(call), words, call, []


def line_of(call):
    return linecache.getline(__file__, call.__code__.co_firstlineno).strip()


def fault_of(expected, call, arguments):
    try:
        call(*arguments)
    except PlaybenchError as error:
        if isinstance(expected, str):
            return "" if expected in str(error) else f"said: {error}"
        numbers = re.findall(r"(\d+(?:e\+\d+)?)( MB)?", str(error).replace(",", ""))
        named = any(float(number) * (10**6 if mega else 1) == float(expected) for number, mega in numbers)
        return "" if named else f"said: {error}"
    except Exception as error:
        return f"raised {error!r:.200}"
    return "was accepted"


def make_calls():
    """Prints each name first, so that the last line tells which call was killed."""
    for name in flows.__all__:
        getattr(flows, name)
    drawing.draw_game(mario.Game(LEVEL))  # compiling the engine is not what the cap is for
    room = int(SIZE.read_text().split()[0]) * resource.getpagesize() + SPARE_BYTES
    resource.setrlimit(resource.RLIMIT_AS, (room, room))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    for name, *call in calls():
        print(name, flush=True)
        seconds = int(time.process_time()) + SECONDS_A_CALL
        resource.setrlimit(resource.RLIMIT_CPU, (seconds, resource.getrlimit(resource.RLIMIT_CPU)[1]))
        if fault := fault_of(*call):
            print(f"FAULT {name} {fault}", flush=True)


def test_a_journal_is_read_past_a_stretch_of_zeros_in_little_memory(tmp_path):
    long = b"x" * 3_000_000
    with (tmp_path / "a.log").open("w+b") as journal:
        records.append(journal, b"torn", b"text")
        journal.seek(100_000_000)
        records.append(journal, b"long", long)
        journal.seek(0)
        tracemalloc.start()
        offsets = dict(records.scan(journal))
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert records.text_at(journal, offsets[b"long"]) == long
    assert peak < 20_000_000


@pytest.mark.skipif(not SIZE.exists(), reason="only Linux enforces a cap on a process's memory")
def test_input_past_a_limit_is_refused_in_little_memory(tmp_path):
    code = f"import os, test_limits as limits; os.chdir({str(tmp_path)!r}); limits.make_calls()"
    # Each thread would reserve room of its own.
    environment = os.environ | {"MALLOC_ARENA_MAX": "1", "OPENBLAS_NUM_THREADS": "1"}
    here = Path(__file__).parent
    done = subprocess.run([sys.executable, "-c", code], cwd=here, env=environment, capture_output=True, text=True)
    shutil.rmtree(tmp_path)  # whatever copied these files would fill in their holes
    lines = done.stdout.splitlines()
    faults = [line for line in lines if line.startswith("FAULT")]
    assert not faults, "\n".join(faults)
    assert done.returncode == 0, f"{lines[-1:]}\n{done.stderr}"
    assert len(lines) >= len(SIZES) * 2 + len(OTHERS)
