"""A process that plays games."""

from playbench.processes import serve
from playbench.workflows.playing.unseen import answer

if __name__ == "__main__":
    serve(answer)
