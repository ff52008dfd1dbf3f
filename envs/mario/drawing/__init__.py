r"""Pictures and videos of Mario levels and games, in our own pixel art. Nothing here needs a display.

>>> from playbench.levels import Level
>>> draw_level(Level.parse("M----F\nXXX-XX"), scale=2).shape
(64, 192, 3)
"""

# First, as it imports pygame silently.
from playbench.envs.pictures import MAX_PIXELS, save_picture

# isort: split
from playbench.envs.mario.drawing.canvas import MAX_SCALE
from playbench.envs.mario.drawing.frame import draw_game
from playbench.envs.mario.drawing.heat import draw_difficulty
from playbench.envs.mario.drawing.legend import draw_legend
from playbench.envs.mario.drawing.overview import draw_level
from playbench.envs.mario.drawing.saving import save_gif, save_video

__all__ = [
    "MAX_PIXELS",
    "MAX_SCALE",
    "draw_difficulty",
    "draw_game",
    "draw_legend",
    "draw_level",
    "save_gif",
    "save_picture",
    "save_video",
]
