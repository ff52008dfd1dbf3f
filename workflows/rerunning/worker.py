"""A process that plays matches and trains."""

from playbench.errors import PlaybenchError
from playbench.processes import serve
from playbench.workflows.rerunning.matches import Lesson, Match


def answer(piece: Match | Lesson) -> Exception | None:
    try:
        piece.perform()
    except (PlaybenchError, OSError) as error:
        return error
    return None


if __name__ == "__main__":
    serve(answer)
