"""The choice of rules."""

from dataclasses import dataclass
from typing import NamedTuple

from playbench.errors import InputError, whole_number
from playbench.kernels import inlined

MAX_PLAYERS = 6
MAX_ROUNDS = 100_000
_ROUNDS_A_CARD = 20  # the cap when cards are kept, as such a game need never end


class Setup(NamedTuple):
    """The rules and the deck's size, as kernels take them."""

    players: int
    keep_cards: bool
    pot: bool
    rounds: int
    cards: int
    categories: int
    words: int  # in a set of cards


@dataclass(frozen=True)
class Rules:
    """How TopTrumps is played. The defaults are those of Volz's thesis, section 2.4.1.

    Attributes:
        players: From 2 to 6. Cards left over after an even deal stay hidden and out of play.
        keep_cards: The winner of a trick puts its cards under the pile, and the score is the cards held. Otherwise each
            card is played once, and the score is the tricks won.
        pot: A tied trick goes to the winner of the next, and the chooser stays. Otherwise chance settles it.
        max_rounds: End the game after so many tricks. If cards are kept, the default is 20 for each card in the deck.
    """

    players: int = 2
    keep_cards: bool = False
    pot: bool = False
    max_rounds: int | None = None

    def __post_init__(self) -> None:
        whole_number("players", self.players, 2, MAX_PLAYERS)
        if self.max_rounds is not None:
            whole_number("max_rounds", self.max_rounds, 1, MAX_ROUNDS)

    def setup(self, cards: int, categories: int) -> Setup:
        if cards < self.players:
            raise InputError(f"{self.players} players need at least as many cards, but the deck has {cards}")
        if self.keep_cards:
            rounds = self.max_rounds or _ROUNDS_A_CARD * cards
        else:
            rounds = min(self.max_rounds or cards, cards // self.players)
        words = -(-cards // 64)
        return Setup(int(self.players), bool(self.keep_cards), bool(self.pot), int(rounds), cards, categories, words)


@inlined
def is_plain(setup: Setup) -> bool:
    """The thesis's rules, and a deck whose sets fit a word."""
    return setup.players == 2 and not setup.keep_cards and not setup.pot and setup.words == 1


@inlined
def plain(setup: Setup) -> Setup:
    """The same plain setup, but of constants, so that what is inlined with it runs three times as fast."""
    return Setup(2, False, False, setup.rounds, setup.cards, setup.categories, 1)
