"""A process that judges levels."""

from playbench.levels.level import Level
from playbench.processes import serve
from playbench.workflows.checking.judging import judge

if __name__ == "__main__":
    serve(lambda question: judge(Level(question[0]), question[1]))
