import json
import threading

import numpy as np
import pytest

from playbench.agents import Policy, evaluate, play_deck, rollout
from playbench.cli.main import main
from playbench.envs.toptrumps import Game
from playbench.envs.window import Event
from playbench.errors import InputError
from playbench.levels import Deck, Generator, Level
from playbench.suites import LevelProblem, Objective, measure, measure_deck
from playbench.workflows import design_deck, design_level
from playbench.workflows.play_toptrumps import Sitting

MINE = """
from playbench.agents import Policy
print("noise")
hopper = Policy(lambda seen: 1 if seen["player"][6] or not seen["player"][5] else 0, actions="jump", frame_skip=2)
def counter(seen):
    width = (len(seen) - 5) // 2
    return seen[width : 2 * width].argmax()
"""


def leaning(logits, **settings):
    return Policy(lambda batch: np.tile(logits, (len(batch["grid"]), 1)), batched=True, actions="jump", **settings)


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.py").write_text(MINE)

    def run(command):
        status, (out, error) = main(command.split()), capsys.readouterr()
        return json.loads(out) if status == 0 else (status, error)

    return run


def test_a_policy_plays_whole_batches_in_the_callers_thread():
    calls = []

    def policy(batch):
        calls.append((threading.get_ident(), len(batch["grid"])))
        return np.zeros((len(batch["grid"]), 2))

    agents = {"mine": Policy(policy, batched=True, actions="jump", deterministic=False, frame_skip=4)}
    objective = Objective(maximize="mine.jumps", beatable=False, agents=agents, episodes=3)
    problem, vectors = LevelProblem(Generator.builtin(), objective, workers=2), np.eye(10)
    scores = problem.evaluate(vectors)
    assert calls[0][1] == 30 and {thread for thread, _ in calls} == {threading.get_ident()}
    assert scores.tolist() == [problem(x) for x in vectors]
    levels = [problem.content(x) for x in vectors]
    assert np.array_equal(-scores, evaluate(levels, agents["mine"], 3).figures["jumps"].mean(axis=1))
    assert measure(levels[0], "Mine.Jumps", agents, 3) == -scores[0]


def test_a_search_is_resumed_only_with_the_same_policy(tmp_path):
    def design(policy):
        return design_level(maximize="mine.ticks", agents={"mine": policy}, budget=32, checkpoint=tmp_path / "journal")

    assert design(leaning([1.0, 0.0])).level == design(leaning([1.0, 0.0])).level
    for other in leaning([0.0, 1.0]), leaning([1.0, 0.0], frame_skip=2), "scared":
        with pytest.raises(InputError, match="journal"):
            design(other)


def test_a_policy_that_chooses_as_p4_has_its_figures(run):
    agents = {"mine": "mine.py:counter"}
    figures = measure_deck(Deck.example(), "mine.lead_changes", "lead_changes", agents=agents, episodes=100)
    assert figures["mine.lead_changes"] == figures["lead_changes"]
    designs = [
        design_deck(cards=8, maximize=it, agents=agents, episodes=20, budget=40) for it in ("skill", "mine.skill")
    ]
    assert np.array_equal(designs[0].deck.values, designs[1].deck.values)


def test_the_windows_games_are_those_of_play_deck():
    players = [Policy(lambda _: np.zeros(6), deterministic=False), "p0"]
    sitting = Sitting(Game(Deck.example(), seed=3), players, 3, seed=3)
    while not sitting.ended:
        for key in ("space", "return"):
            sitting.handle(Event("key", key))
    assert sitting.results == play_deck(Deck.example(), players, episodes=3, seed=3).scores.tolist()


def test_commands_take_agents_from_files(run):
    made = run("optimize mario --out o --agent mine.py:hopper --require hopper.died --budget 200 --json")
    assert made["met"] and not rollout(Level.load("o/level.txt"), "mine.py:hopper").result.won
    assert run("measures o/level.txt --agent h=mine.py:hopper --json")["h.died"] == 1
    mine, p4 = (run(f"play toptrumps --agent {it} --episodes 50 --json") for it in ("mine.py:counter", "p4"))
    assert mine["mean_score"] == p4["mean_score"]


@pytest.mark.parametrize(
    ("agent", "message"),
    [
        ("a=mine.py", "as in mine.py:policy"),
        ("mine.py:hoper", "did you mean 'hopper'"),
        ("gone.zip", "does not exist"),
        ("a=mine.txt", "unknown agent"),
        ("Scared=mine.py:hopper", "is taken"),
        ("my-model.zip", "mine=model.zip"),
    ],
)
def test_mistakes_are_named(run, agent, message):
    status, error = run(f"optimize mario --out o --agent {agent}")
    assert status == 2 and message in error
