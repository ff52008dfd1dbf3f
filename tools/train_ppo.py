"""Train the agent "ppo" by proximal policy optimisation (Schulman et al. 2017). docs/ppo.md has the method.

    python tools/train_ppo.py --out ppo-run

It writes ppo.npz and a checkpoint there after each round, and the same command resumes. It needs torch 2.9 or later.
"""

import argparse
import dataclasses
import functools
import time
from pathlib import Path

import gymnasium as gym
import numpy as np
import torch
from torch import nn

from playbench.agents.mario.features import ACTIONS, DETAIL, FEATURES, FRAME_SKIP, GRID, extract_many
from playbench.agents.mario.learned import BUTTONS, HIDDEN, Network, play_learned
from playbench.agents.playing import play
from playbench.envs.mario.batch import start_games
from playbench.envs.mario.codes import Status
from playbench.files import writing
from playbench.levels import Generator, Level, corpus
from playbench.levels.generated import GeneratedLevels
from playbench.levels.grid import HEIGHT, SEGMENT_WIDTH, GridTile, playable

MODE_SHARES = (6 / 8, 1 / 8, 1 / 8)  # of the games that start small, large and with fire
LENGTHS = (1, 2, 3, 5)  # in segments


@dataclasses.dataclass(frozen=True)
class Settings:
    seed: int = 1
    rounds: int = 50  # each has new levels; only this may change when a run resumes
    segments: int = 4000  # drawn for a round's levels
    updates: int = 32  # in a round
    games: int = 4096  # one step of them all is a minibatch
    steps: int = 32  # of each game, for an update
    epochs: int = 1
    learning_rate: float = 0.0015  # this and the entropy's weight fall to zero in a straight line
    entropy_weight: float = 0.01
    value_weight: float = 1.0
    weight_decay: float = 0.02
    clip: float = 0.2
    discount: float = 0.99
    gae_lambda: float = 0.9
    progress_weight: float = 0.2  # of the environment's reward for progress
    death_cost: float = 1.0  # it grows to this, since at first it would teach standing still


@functools.cache
def corpora():
    """The grids of all shipped levels, end to end."""
    return np.hstack([level.grid for name in ("overworlds", "underground") for level in corpus.load(name)])


def generators():
    """The first instance of each shipped generator. The other six are left for testing."""
    return [Generator.builtin(name, size) for name in corpus.NAMES for size in (5, 10, 20, 30, 40)]


def varied(segments, rng):
    """Segments of shape (n, 14, 28), each roughened in a few ways."""
    count, rows, columns = len(segments), np.arange(HEIGHT)[:, None], np.arange(SEGMENT_WIDTH)

    def some(share):
        return rng.random((count, 1, 1)) < share

    def cells(most):
        return rng.random(segments.shape) < most * rng.random((count, 1, 1))

    def span(widest):
        first = rng.integers(SEGMENT_WIDTH, size=(count, 1, 1))
        return (columns >= first) & (columns < first + rng.integers(1, widest + 1, (count, 1, 1)))

    segments = np.where(some(0.3), segments[..., ::-1], segments)
    segments = np.where(some(0.4) & span(20), rng.permutation(segments), segments)  # spliced
    segments = np.where(some(0.15) & (segments == GridTile.EMPTY), rng.permutation(segments), segments)  # overlaid
    lift = (some(0.2) & span(28)) * rng.integers(1, 5, (count, 1, 1)) + some(0.2)
    segments = np.take_along_axis(segments, np.minimum(rows + lift, HEIGHT - 1), axis=1)
    segments[some(0.2) & span(3) & (rows >= rng.integers(8, 12, (count, 1, 1)))] = GridTile.STONE  # a wall
    segments[some(0.2) & span(6) & (rows >= rng.integers(14, size=(count, 1, 1)))] = GridTile.EMPTY  # a gap
    segments[some(0.3) & cells(0.3)] = GridTile.EMPTY
    segments[some(0.3) & cells(0.05)] = GridTile.BRICK
    anything = some(0.3) & cells(0.02) & (rows > 4)
    segments[anything] = rng.integers(len(GridTile), size=anything.sum())
    standing = (segments == GridTile.EMPTY) & (np.roll(segments, -1, axis=1) <= GridTile.BRICK)
    enemies = some(0.25) & cells(0.2) & standing & (rows < HEIGHT - 1)
    segments[enemies] = rng.integers(GridTile.GOOMBA, len(GridTile), enemies.sum())
    return segments


def draw_segments(count, rng):
    """A third come from the generators' training split, and the rest from the corpora. Two in three are varied."""
    sources, written = [GeneratedLevels(one, split="train") for one in generators()], corpora()
    each = -(-count // (3 * len(sources)))
    generated = [level.grid for source in sources for level in source.take(each, seed=int(rng.integers(2**63)))]
    firsts = rng.integers(written.shape[1] - SEGMENT_WIDTH, size=count - len(generated))
    segments = rng.permutation(generated + [written[:, first : first + SEGMENT_WIDTH] for first in firsts])
    return np.where(rng.random((count, 1, 1)) < 2 / 3, varied(segments, rng), segments)


def draw_round(settings, number):
    """A round's source of chance, its seed for torch, and the segments that its levels are made of."""
    rng = np.random.default_rng([settings.seed, number])
    return rng, rng.integers(2**62), draw_segments(settings.segments, rng)


def choose_levels(segments, mode, network):
    """Levels of all lengths: those that the network loses and A* wins, and a third of those that the network wins."""
    chosen = []
    for length, part in zip(LENGTHS, np.array_split(segments, len(LENGTHS)), strict=True):
        grids = part[: len(part) // length * length].reshape(-1, length, HEIGHT, SEGMENT_WIDTH)
        levels = playable(np.concatenate(grids.swapaxes(0, 1), axis=2))
        batch, limit = start_games(levels, mode), 200 + 200 * length
        play_learned(batch, np.empty((len(levels), limit), np.uint8), limit, network)
        won = batch.headers["status"] == Status.WIN
        beatable = play(levels[~won], "astar", mode=mode, budget=3000 * length).headers["status"] == Status.WIN
        chosen += [*levels[~won][beatable], *levels[won][::3]]
    return list(map(Level, chosen))


class Games:
    """A batch for each start mode, stepped as one. It returns the network's inputs."""

    def __init__(self, settings, segments, network, rng):
        self.envs, self.settings = [], settings
        self.edges = (np.cumsum(MODE_SHARES)[:-1] * settings.games).astype(int)
        self.inputs = np.empty((settings.games, FEATURES), np.float32)
        self.parts = np.split(self.inputs, self.edges)
        interface = {"observation": GRID, "detail": DETAIL, "actions": ACTIONS, "frame_skip": FRAME_SKIP}
        for mode, own in enumerate(np.split(segments, self.edges * len(segments) // settings.games)):
            levels, count = choose_levels(own, mode, network), len(self.parts[mode])
            self.envs.append(gym.make_vec("playbench/Mario-v0", count, level=levels, mode=mode, **interface))
            self._see(mode, self.envs[mode].reset(seed=int(rng.integers(2**62)))[0])
        self.status = np.full(settings.games, Status.RUNNING)

    def step(self, actions):
        """Each game's reward for progress. A game that is over restarts instead."""
        infos = []
        for mode, own in enumerate(np.split(actions, self.edges)):
            observations, *_, info = self.envs[mode].step(own)
            self._see(mode, observations)
            infos.append(info)
        self.status = np.concatenate([info["status"] for info in infos])
        return np.concatenate([info["progress_reward"] for info in infos])

    def _see(self, mode, observations):
        extract_many(observations["grid"].reshape(len(self.parts[mode]), -1), observations["player"], self.parts[mode])


def new_model():
    """Its outputs are a score for each action, and then the state's value."""
    first, second = HIDDEN
    last = nn.Linear(second, len(BUTTONS) + 1)
    last.weight.data *= 0.1
    return nn.Sequential(nn.Linear(FEATURES, first), nn.ReLU(), nn.Linear(first, second), nn.ReLU(), last)


def exported(model):
    """The policy, with the hidden layers' weights rounded as `evaluate` rounds them."""
    first, second, last = (torch.vstack([layer.weight.T, layer.bias]).detach() for layer in model[::2])
    return Network(
        *(layer.float().contiguous().numpy() for layer in (first.bfloat16(), second.bfloat16(), last[:, :-1]))
    )


def evaluate(model, inputs):
    """The logarithms of the actions' probabilities, of shape (actions, games), and the values."""
    with torch.autocast("cpu", torch.bfloat16):
        hidden = model[:-1](inputs)
    outputs = torch.addmm(model[-1].bias[:, None], model[-1].weight, hidden.float().T)
    return outputs[:-1].log_softmax(0), outputs[-1]


@torch.no_grad()
def collect(model, games, inputs, settings, death_cost):
    """Play for an update, filling `inputs`. Returns what `improve` needs, and each step's resulting status."""
    shape = settings.steps, settings.games
    actions, chances, rewards = torch.empty(shape, dtype=torch.int64), torch.empty(shape), torch.empty(shape)
    values, status = torch.empty(settings.steps + 1, settings.games), np.empty((settings.steps + 1, settings.games))
    for at in range(settings.steps + 1):
        inputs[at], status[at] = torch.from_numpy(games.inputs), games.status
        logs, values[at] = evaluate(model, inputs[at])
        if at < settings.steps:
            actions[at] = (logs[:-1].exp().cumsum(0) < torch.rand(settings.games)).sum(0)
            chances[at] = logs.gather(0, actions[at, None])
            rewards[at] = torch.from_numpy(games.step(actions[at].numpy()) * settings.progress_weight)

    # Only death ends the returns. The network sees neither the exit nor the clock, so they just cut an episode short.
    running, died = torch.from_numpy(status[:-1] == Status.RUNNING), torch.from_numpy(status[1:] == Status.LOSE)
    errors = rewards + torch.where(died, -death_cost, settings.discount * values[1:]) - values[:-1]
    advantages, later = torch.empty(shape), 0
    for at in reversed(range(settings.steps)):
        advantages[at] = later = running[at] * (errors[at] + settings.discount * settings.gae_lambda * later)
    return (actions, chances, advantages / (advantages.std() + 1e-8), advantages + values[:-1], running), status[1:]


def improve(model, optimisers, inputs, experience, settings, remaining):
    """Steps of the clipped objective."""
    for optimiser in optimisers:
        optimiser.param_groups[0]["lr"] = settings.learning_rate * remaining
    for at in torch.cat([torch.randperm(settings.steps) for _ in range(settings.epochs)]).tolist():
        actions, chances, advantages, returns, running = (part[at] for part in experience)
        logs, values = evaluate(model, inputs[at])
        ratios = (logs.gather(0, actions[None])[0] - chances).exp()
        gain = torch.min(ratios * advantages, ratios.clamp(1 - settings.clip, 1 + settings.clip) * advantages)
        entropy = -(logs.exp() * logs).sum(0)
        losses = settings.value_weight * (values - returns) ** 2 - gain - settings.entropy_weight * remaining * entropy
        model.zero_grad()
        (losses * running).mean().backward()
        for optimiser in optimisers:
            optimiser.step()


def train(settings, folder):
    """Yield a line about each round, once it is saved. A round depends only on the checkpoint before it."""
    torch.manual_seed(settings.seed)
    model = new_model()
    matrices, rest = [model[0].weight, model[2].weight], [model[0].bias, model[2].bias, *model[4].parameters()]
    optimisers = [
        torch.optim.Muon(matrices, weight_decay=settings.weight_decay, momentum=0.9, adjust_lr_fn="match_rms_adamw"),
        torch.optim.Adam(rest, fused=True),
    ]
    origin = dataclasses.asdict(settings) | {"generators": [one.sha256[:16] for one in generators()]}
    checkpoint, done = folder / "checkpoint.pt", 0
    if checkpoint.exists():
        saved = torch.load(checkpoint, weights_only=True)
        done, earlier = saved["done"], saved["origin"]
        if any(earlier[name] != value for name, value in origin.items() if name != "rounds"):
            raise SystemExit(f"{folder} holds a run with other settings: {earlier}")
        origin = earlier | origin
        if earlier["rounds"] != settings.rounds:
            origin[f"rounds_planned_until_{done}"] = earlier["rounds"]
        for part, state in zip([model, *optimisers], saved["states"], strict=True):
            part.load_state_dict(state)

    inputs = torch.empty(settings.steps + 1, settings.games, FEATURES, dtype=torch.bfloat16)
    for number in range(done, settings.rounds):
        rng, torch_seed, segments = draw_round(settings, number)
        torch.manual_seed(torch_seed)
        games = Games(settings, segments, exported(model), rng)
        endings = np.zeros(len(Status), int)
        for update in range(settings.updates):
            share = (number + update / settings.updates) / settings.rounds
            experience, status = collect(model, games, inputs, settings, settings.death_cost * min(0.3 + 2 * share, 1))
            improve(model, optimisers, inputs, experience, settings, 1 - share)
            endings += np.bincount(status.astype(int).ravel(), minlength=len(Status))
        exported(model).save(folder / "ppo.npz", origin | {"rounds_done": number + 1}, overwrite=True)
        with writing(checkpoint, overwrite=True) as scratch:
            states = [part.state_dict() for part in (model, *optimisers)]
            torch.save({"origin": origin, "done": number + 1, "states": states}, scratch)
        yield f"round {number + 1}: {endings[1]} games won, {endings[2]} lost, {endings[3]} out of time"


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--out", type=Path, required=True, help="the run's folder")
    for field in dataclasses.fields(Settings):
        option = "--" + field.name.replace("_", "-")
        parser.add_argument(option, type=field.type, default=field.default, help="default: %(default)s")
    options = vars(parser.parse_args())
    folder = options.pop("out")
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    for line in train(Settings(**options), folder):
        print(f"{line}; {time.process_time():.0f} s of CPU time", flush=True)


if __name__ == "__main__":
    main()
