"""What a general agent learns of a game that is given by name."""

from collections.abc import Callable, Sequence
from typing import Any

from playbench.agents.general import Knowledge, learn
from playbench.agents.general.thesis import DESIGNS, Trained, train
from playbench.envs.general import Simulator
from playbench.envs.toptrumps import Rules
from playbench.errors import InputError, unknown_name
from playbench.files import PathLike
from playbench.levels.deck import Deck
from playbench.progress import Progress
from playbench.workflows.playing.programme import OWN, Player, Programme

LEARNERS = ("layered", *DESIGNS)
# Each game's option for content.
CONTENT = {
    "cards": None,
    "motif": None,
    "ptsp": "--map",
    "rectangle": "--level",
    "mario": "--level",
    "toptrumps": "--deck",
}


def games_named(
    game: str,
    contents: Sequence[str] = (),
    dialect: str = "framework",
    load_deck: Callable[[str], Deck] = Deck.load,
    rules: Rules | None = None,
) -> list[Simulator]:
    """On each content, named as for `playbench play`. With none, on the one that is played by default."""
    if game == "mario":
        from playbench.envs.mario.general import Mario
        from playbench.levels import corpus
        from playbench.levels.sources import load_levels

        return [Mario(level) for level in (load_levels(contents, dialect) if contents else corpus.load("overworld"))]
    if game == "toptrumps":
        from playbench.envs.toptrumps.general import TopTrumps

        return [TopTrumps(deck, rules) for deck in list(map(load_deck, contents)) or [Deck.example()]]
    if game in CONTENT:
        return [Programme(game, content).staging().game for content in contents] or [Programme(game).staging().game]
    if ".py" in game:
        return [Player(Programme(OWN, game, "random")).game]
    raise unknown_name("game", game, [*CONTENT, "FILE.py:CLASS"])


def learn_for(
    agent: str,
    games: Sequence[Simulator],
    *,
    seed: int = 0,
    effort: int | None = None,
    checkpoint: PathLike | None = None,
    progress: Progress = False,
    **options: Any,
) -> Knowledge | Trained:
    """`options` are those of `train`. They and the checkpoint are for agents that have networks."""
    if agent not in LEARNERS:
        raise unknown_name("agent that learns", agent, LEARNERS)
    if agent in DESIGNS:
        return train(games, agent, seed=seed, effort=effort, checkpoint=checkpoint, progress=progress, **options)
    if given := [name for name, value in options.items() if value is not None]:
        raise InputError(f"--{given[0]} is for the agents that have networks, and not for layered")
    return learn(games, seed=seed, effort=effort, progress=progress)
