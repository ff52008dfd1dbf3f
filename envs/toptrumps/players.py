"""The built-in players' choices. None looks at a hidden card."""

from playbench.chance import STRIDE, below
from playbench.envs.toptrumps.pack import Pack
from playbench.envs.toptrumps.rules import Setup
from playbench.envs.toptrumps.table import Table, possible_rivals, top_card, u64
from playbench.kernels import inlined, widen
from playbench.sharing import count_bits


@inlined
def threats(table: Table, pack: Pack, setup: Setup, seat: int, card: int, category: int) -> int:
    """Twice the possible rivals that beat a card in a category, plus those that equal it."""
    at, count = 2 * setup.words * (card * setup.categories + category), 0
    for word in range(setup.words):
        rivals = possible_rivals(table, setup, seat, card, word)
        count += count_bits(rivals & pack.rivals[u64(at + word)])
        count += count_bits(rivals & pack.rivals[u64(at + setup.words + word)])
    return count


@inlined
def choose_p4(table: Table, pack: Pack, setup: Setup, seat: int) -> int:
    """The first of the categories with the fewest threats."""
    card, least = top_card(table, setup, seat), 1 << 40
    for category in range(setup.categories):
        least = min(least, (threats(table, pack, setup, seat, card, category) << 8) + category)
    return least & 255


@inlined
def choose_p0(table: Table, pack: Pack, setup: Setup, seat: int) -> int:
    return widen(pack.naive_choice[u64(top_card(table, setup, seat))])


@inlined
def choose_random(table: Table, setup: Setup) -> int:
    table.game.whim += STRIDE
    return below(table.game.whim, setup.categories)
