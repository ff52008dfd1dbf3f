"""`learn`: all that the layered agent finds out about a game before it plays."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from playbench.agents.general.experience import Experience, roles_from
from playbench.agents.general.knowledge import Knowledge, Standing
from playbench.agents.general.layered import Layered
from playbench.agents.general.mind import Imagination
from playbench.agents.general.patterns import Pattern, discover
from playbench.agents.general.playing import start_of, turns
from playbench.agents.general.search import Line, Search
from playbench.agents.general.valuing import learn_value
from playbench.envs.general import PlainGame, Simulator, Status, View
from playbench.errors import InputError, checked_seed, whole_number
from playbench.optim.blas import one_blas_thread
from playbench.progress import Progress, Report, progress_bar

Game = Simulator | Callable[[Any], Any]

MIN_EFFORT, MAX_EFFORT = 10_000, 10**10
_MOVES_OF_EFFORT = 1000  # by default, learning simulates as much as so many moves do
_GAMES = 128  # played at random
_HOLDS = (1, 2, 4, 8, 16, 32)
_BLURS = (1, 2)  # times the grain
_SHORT = 30  # pushes; a game of fewer has none to spare
_PUSHES_A_STRIDE = 3
_OFTEN = 0.1  # of the pushes
_MAX_TRIALS = 200  # games


def as_simulator(game: Game) -> Simulator:
    if Simulator in getattr(game, "__mro__", ()):
        raise InputError("expected a compiled game such as Cards(), and not that class")
    return game if isinstance(game, Simulator) else PlainGame(game)


def as_simulators(game: Game | Iterable[Game]) -> list[Simulator]:
    simulators = [as_simulator(each) for each in (game if isinstance(game, Iterable) else [game])]
    if not simulators or len({(each.name, each.actions) for each in simulators}) > 1:
        raise InputError("an agent learns one game, on one content or several")
    return simulators


def usual_effort(simulators: Sequence[Simulator]) -> int:
    return min(max(_MOVES_OF_EFFORT * simulators[0].budget, MIN_EFFORT), MAX_EFFORT)


def learn(
    game: Game | Iterable[Game], *, seed: int = 0, effort: int | None = None, progress: Progress = False
) -> Knowledge:
    """Find a game's sub-objectives by playing it, and how best to look ahead in it.

    Args:
        game: A `Simulator` or a plain game's class, or several with different content of one game.
        effort: About how many steps to simulate. The default is a thousand moves' budgets.
    """
    with progress_bar("Learning", wanted=progress) as report:
        return _learn(as_simulators(game), seed, effort, report, may_sample=True)


def learn_hold(simulator: Simulator) -> int:
    """The `hold` that `learn` would find, without the rest of its work."""
    return _learn([simulator], 0, None, lambda done, total: None, may_sample=False).hold


def _learn(
    simulators: list[Simulator], seed: int, effort: int | None, report: Report, *, may_sample: bool
) -> Knowledge:
    effort = usual_effort(simulators) if effort is None else whole_number("effort", effort, MIN_EFFORT, MAX_EFFORT)
    rng, share = np.random.default_rng(checked_seed(seed)), effort // len(simulators)
    imaginations = [Imagination(each, each.budget, rng) for each in simulators]

    def spent() -> int:
        return sum(each.spent for each in imaginations)

    def tick() -> None:
        report(min(spent(), effort), effort)

    with one_blas_thread():
        games = max(8, min(_GAMES // len(simulators), share // 2000))
        experiences = [Experience(each, games, max(share // 6, 1000)) for each in imaginations]
        knowledge = _best_search(experiences, share // 3, tick)
        if may_sample and knowledge.has_chance:
            sampler = learn_value(knowledge, experiences, effort // 2, tick)
            knowledge = max(sampler, knowledge, key=lambda each: _trial(each, experiences, share // 10))
    report(effort, effort)
    return replace(knowledge, effort=spent())


def _best_search(experiences: Sequence[Experience], steps: int, tick: Callable[[], None]) -> Knowledge:
    """With the hold and the grain that gets a search furthest. The best lines found are learnt from too."""
    games = [game for each in experiences for game in each.games]
    longest = max(len(game.scores) for game in games)
    is_turn_based = all(np.array_equal(game.data, game.data.round(), equal_nan=True) for game in games)
    holds = [hold for hold in _HOLDS if hold == 1 or (not is_turn_based and hold * _SHORT <= longest)]
    affordable = experiences[0].imagination.budget // (2 * len(experiences[0].imagination.simulator.actions))
    settings = [
        (hold, blur) for hold in holds if hold <= max(affordable, 1) for blur in _BLURS[: 1 if hold == 1 else None]
    ]
    summaries = {hold: _summarise(experiences, hold) for hold in dict(settings)}
    candidates = [_blurred(summaries[hold], blur) for hold, blur in settings]
    starts = [start_of(each.imagination.simulator) for each in experiences]
    searches: list[list[tuple[tuple[float, ...], Line]]] = [[] for _ in candidates]
    for knowledge, found in zip(candidates, searches, strict=True):
        for each, start in zip(experiences, starts, strict=True):
            found.append(_search(knowledge, each.imagination, Line.at(start), steps // len(candidates)))
            tick()

    def merit(place: int) -> tuple[int, int, float]:
        """How often it beats another setting on a content, by score and then by time. The middle ones are safest."""
        duels = [(own[0], other[0]) for rival in searches for own, other in zip(searches[place], rival, strict=True)]
        by_score = sum((own[:2] > other[:2]) - (own[:2] < other[:2]) for own, other in duels)
        return by_score, sum(own > other for own, other in duels), -abs(place - len(searches) / 2)

    best = max(range(len(searches)), key=merit)
    for experience, (_, line) in zip(experiences, searches[best], strict=True):
        experience.replay(line.states, line.actions.repeat(line.played))
    hold, blur = settings[best]
    return _blurred(_summarise(experiences, hold), blur)


def _blurred(knowledge: Knowledge, blur: float) -> Knowledge:
    roles = (
        role if role.milestone or each.sort != "number" else replace(role, grain=blur * role.grain)
        for each, role in zip(knowledge.patterns, knowledge.roles, strict=True)
    )
    return replace(knowledge, roles=tuple(roles))


def _search(knowledge: Knowledge, imagination: Imagination, start: Line, steps: int) -> tuple[tuple[float, ...], Line]:
    """How well the best line does, and the line."""
    search = Search(knowledge, imagination)
    search.plant(start)
    for _ in range(max(steps // imagination.budget, 1)):
        imagination.refill()
        search.grow()
    line, legs, _ = search.found()
    if not legs:
        return (False, -np.inf, 0), line
    view = imagination.view(line.states[-1:])
    standing = Standing(knowledge, imagination.simulator.data)(view)[0]
    return (bool(view.status[0] == Status.WON), float(standing), -int(line.played.sum())), line


def _summarise(experiences: Sequence[Experience], hold: int) -> Knowledge:
    simulator, patterns = experiences[0].imagination.simulator, list[Pattern]()
    for experience in experiences:
        patterns = discover(experience.data, (game.data for game in experience.games), patterns)
    roles, base, has_chance, has_gambles = roles_from(experiences, patterns, hold)
    has_death = any(game.status == Status.DEAD for each in experiences for game in each.games)
    knowledge = Knowledge(
        simulator.name, simulator.actions, tuple(patterns), roles, hold, "search", has_chance, has_death, base
    )
    return replace(knowledge, stride=_stride(knowledge, experiences), has_gambles=has_gambles)


def _stride(knowledge: Knowledge, experiences: Sequence[Experience]) -> float:
    """A few good pushes' gain where the score rises often, and otherwise the least gain seen."""
    changes = []
    for experience in experiences:
        standing = Standing(knowledge, experience.data)
        for game in experience.games:
            running = np.zeros(len(game.scores), np.uint8)
            changes.append(np.diff(standing(View(game.data, running > 0, game.scores, running))[: -1 : knowledge.hold]))
    gains = (every := np.concatenate(changes))[every > 0]
    if not len(gains):
        return 1e-6
    is_gradual = len(gains) > _OFTEN * len(every) and len(np.unique(gains)) > _SHORT
    return float(_PUSHES_A_STRIDE * np.quantile(gains, 0.9) if is_gradual else gains.min())


def _trial(knowledge: Knowledge, experiences: Sequence[Experience], steps: int) -> float:
    """The mean score of a few games, each cut short after so many steps."""
    scores, agent = [], Layered(knowledge)
    for imagination in (experience.imagination for experience in experiences):
        simulator, end = imagination.simulator, imagination.spent + steps
        for episode in range(_MAX_TRIALS):
            state = start_of(simulator, episode=episode)
            for move, turn in enumerate(turns(simulator, agent, state, episode=episode)):
                imagination.spent += turn.simulated + 1
                if move * simulator.budget > steps:
                    break
            scores.append(Standing(knowledge, simulator.data)(simulator.view(state))[0])
            if imagination.spent > end and episode >= 2:
                break
    return float(np.mean(scores))
