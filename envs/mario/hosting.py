"""What Mario's single and vector environments share: their metadata, options of a reset, and rendering."""

from typing import Any

from playbench.envs.mario.arena import Arena, Source, source_of
from playbench.envs.mario.codes import TICK_MS
from playbench.envs.rendering import RENDER_MODES, Renderer
from playbench.errors import unknown_name


def metadata(frame_skip: int = 1) -> dict[str, Any]:
    return {"render_modes": RENDER_MODES, "render_fps": 1000 / (TICK_MS * frame_skip)}


def new_source(options: dict[str, Any] | None) -> Source | None:
    """The levels that the options of a reset ask for, if any."""
    for name in options or ():
        if name not in ("level", "reset_mask"):
            raise unknown_name("option", name, ["level", "reset_mask"])
    return source_of(options["level"]) if options and "level" in options else None


def render(renderer: Renderer, arena: Arena, game: int) -> Any:
    def describe() -> str:
        from playbench.envs.mario.text import describe_game

        return describe_game(arena.game(game))

    def draw() -> Any:
        from playbench.envs.mario.drawing import draw_game

        return draw_game(arena.game(game))

    return renderer.render(describe, draw)
