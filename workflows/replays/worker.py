"""A process that reads replays."""

from playbench.processes import serve
from playbench.workflows.replays.features import read_game

if __name__ == "__main__":
    serve(read_game)
