"""`playbench play`: a command for each game."""

import typer

from playbench.cli.play_general import GENERAL_COMMANDS
from playbench.cli.play_mario import mario
from playbench.cli.play_toptrumps import toptrumps

play = typer.Typer(
    no_args_is_help=True,
    help="Play a game, or let an agent play it.\n\n\b\nExample:\n  playbench play mario --agent astar",
)
for command in (mario, toptrumps, *GENERAL_COMMANDS):
    play.command()(command)
