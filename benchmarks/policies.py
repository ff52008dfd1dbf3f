"""Users' policies as judges: `evaluate` on 1,024 generated levels of 28 columns, 4 episodes each, on one core."""

import time

import numpy as np
import torch
from timing import best_seconds, one_core, report

from playbench.agents import Policy, evaluate, play_deck
from playbench.levels import Deck, Generator
from playbench.levels.generated import GeneratedLevels

EPISODES = 4


class Network(torch.nn.Module):
    """Two hidden layers over the grid and the player's state. It keeps count of its own time and of its answers."""

    def __init__(self, width, actions):
        super().__init__()
        linear, tanh = torch.nn.Linear, torch.nn.Tanh
        self.layers = torch.nn.Sequential(
            linear(271, width), tanh(), linear(width, width), tanh(), linear(width, actions)
        )
        # Like a trained one it runs to the right, so that games end at all sorts of times and waiting ones move up.
        self.layers[-1].bias.data[3:5] += 4
        self.seconds = self.steps = 0

    def forward(self, observation):
        start = time.thread_time()
        logits = self.layers(torch.cat([observation["grid"].flatten(1) / 64, observation["player"]], 1))
        self.seconds += time.thread_time() - start
        self.steps += len(logits)
        return logits


def show_network(levels, width, actions, deterministic):
    torch.manual_seed(0)
    network = Network(width, {"all": 32, "simple": 8}[actions])
    if actions == "all":
        network.layers[-1].bias.data[[10, 26]] += 8
    policy = Policy(network, actions=actions, deterministic=deterministic)
    runs = []
    for _ in range(4):
        network.seconds = network.steps = 0
        start = time.thread_time()
        evaluate(levels, policy, EPISODES)
        runs.append((time.thread_time() - start, network.seconds))
    seconds, inside = min(runs)
    size = sum(weight.numel() for weight in network.parameters())
    choice = "best action" if deterministic else "sampled"
    report(
        f"A torch MLP of 2 x {width} ({size:,} weights, actions {actions!r}), {choice}",
        f"{1 - inside / seconds:.0%} of the time outside it; {network.steps / seconds:,.0f} steps a second",
    )


def run():
    torch.set_num_threads(1)
    levels = GeneratedLevels(Generator.builtin(), split="test").take(1024)
    with one_core():
        for width, actions in ((64, "all"), (64, "simple"), (128, "all"), (256, "all")):
            for deterministic in (True, False):
                show_network(levels, width, actions, deterministic)
        for job, policy in (
            ("A plain function", Policy(lambda observation: 10)),
            ("A batched function", Policy(lambda batch: np.full(len(batch["grid"]), 10), batched=True)),
        ):
            steps = evaluate(levels, policy, EPISODES).figures["ticks"].sum()
            report(job, f"{steps / best_seconds(evaluate, levels, policy, EPISODES):,.0f} steps a second")
        greedy, deck = Policy(lambda batch: batch[:, 6:12].argmax(axis=1), batched=True), Deck.example()
        seconds = best_seconds(lambda: play_deck(deck, [greedy, "p0"], episodes=20_000))
        report("A batched function in a TopTrumps seat", f"{20_000 / seconds:,.0f} games a second")
