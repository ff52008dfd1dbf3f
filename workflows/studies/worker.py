"""A process that does a study's jobs."""

from playbench.processes import serve
from playbench.workflows.studies.job import perform

if __name__ == "__main__":
    serve(perform)
