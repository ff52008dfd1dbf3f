"""Pictures of TopTrumps cards, decks and games, as (height, width, 3) arrays. Nothing here needs a display.

>>> from playbench.levels import Deck
>>> draw_card(Deck([[3, 10], [5, 12]]), 0).shape
(270, 280, 3)
"""

from playbench.envs.pictures import MAX_PIXELS, save_picture
from playbench.envs.toptrumps.drawing.card import draw_card
from playbench.envs.toptrumps.drawing.sheet import draw_deck
from playbench.envs.toptrumps.drawing.table import YOU, category_at, draw_table

__all__ = ["MAX_PIXELS", "YOU", "category_at", "draw_card", "draw_deck", "draw_table", "save_picture"]
