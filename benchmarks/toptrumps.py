"""TopTrumps, on random decks that change with each evaluation."""

import gymnasium as gym
import numpy as np
from timing import best_seconds, one_core, report

import playbench
from playbench.agents import play_deck
from playbench.envs.toptrumps import Rules
from playbench.levels import Deck
from playbench.parallel import cores
from playbench.suites import problem

# Milliseconds of the GBEA's C++, by function and cards.
PEER = {(3, 22): 63, (3, 32): 96, (3, 52): 324, (1, 22): 0.066, (1, 32): 0.095, (1, 52): 0.171}
STEPS = 1000


def show_function(number, cards):
    function = problem("top-trumps", number, instance=6, dimension=4 * cards)
    vectors = np.random.default_rng(3).integers(function.lower, function.upper + 1, (1000, 4 * cards))
    with one_core():
        alone = best_seconds(lambda: [function(x) for x in vectors])
    spread = best_seconds(function.evaluate, vectors)
    ours = f"{alone:.3f} ms, and {spread:.3f} in a batch on {cores()} cores"
    report(f"f{number}, {cards} cards", ours, f"The GBEA's C++: {PEER[number, cards]} ms")


def vector_rate(count, **settings):
    envs = gym.make_vec("playbench/TopTrumps-v0", num_envs=count, **settings)
    actions = np.random.default_rng(0).integers(envs.single_action_space.n, size=(200, count))
    envs.reset(seed=0)
    return f"{actions.size / best_seconds(lambda: [envs.step(row) and None for row in actions]) / 1e6:.1f} million"


def single_rate(name):
    env = gym.make(name)
    env.reset(seed=0)

    def run():
        for step in range(20 * STEPS):
            if env.step(step % 2)[2]:
                env.reset()

    return f"{20 * STEPS / best_seconds(run):,.0f}"


def aec_rate():
    env = playbench.envs.toptrumps.env()

    def run():
        for _ in range(STEPS // 4):
            env.reset()
            for _ in env.agent_iter():
                env.step(None if env.last()[2] else 0)

    return f"{STEPS // 4 * 16 / best_seconds(run):,.0f}"


def run():
    for number, cards in PEER:
        show_function(number, cards)
    rng, kept = np.random.default_rng(0), Rules(4, keep_cards=True, pot=True)
    with one_core():
        for job, deck, players, rules, games in [
            ("500 cards in 20 categories", Deck(rng.normal(size=(500, 20))), ["p4", "p0"], None, 2000),
            ("the example deck, 4 players who keep cards", Deck.example(), ["p4"] * 4, kept, 2000),
            ("the example deck, with lookahead", Deck.example(), ["lookahead", "p4"], None, 500),
        ]:
            seconds = best_seconds(lambda: play_deck(deck, players, rules, episodes=games))  # noqa: B023
            report(f"Games a second: {job}", f"{games / seconds:,.0f}")
        report("Steps a second, a batch of 1,024", vector_rate(1024))
        report("The same, 4 players who keep cards", vector_rate(1024, rules=kept))
        report("Steps a second, a batch of 16,384", vector_rate(16_384))
        report(
            "Steps a second, `gym.make`",
            single_rate("playbench/TopTrumps-v0"),
            f"CartPole: {single_rate('CartPole-v1')}",
        )
        report("Tricks a second, PettingZoo", aec_rate())
    report(f"Steps a second, a batch of 16,384 on {cores()} cores", vector_rate(16_384))
