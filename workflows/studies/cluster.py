"""Jobs done on a Dask cluster. Its threads hand them to the same kind of process as a local study does."""

import contextlib
import itertools
import logging
import time
from collections.abc import Callable, Iterator
from typing import Any

from playbench.errors import InputError, PlaybenchError, error_text, import_extra
from playbench.processes import Died, Worker
from playbench.workflows.studies.job import Job, failure, lost, perform

_CONNECTING = 10  # seconds
_JOBS_A_THREAD = 4  # under way at once; the rest wait here, so that memory stays flat
_RECOUNT = 1.0  # seconds between counts of the cluster's threads

Jobs = Iterator[tuple[int, Job]]
Keep = Callable[[int, bytes], None]

_idle: list[Worker[Job, bytes]] = []  # the processes of a Dask worker


def run_on_cluster(jobs: Jobs, keep: Keep, address: str) -> None:
    """`keep(run, outcome)` is called as each job ends. Dask gives a lost worker's jobs to the others."""
    distributed = import_extra("distributed", "cluster", "A cluster")
    try:
        client = distributed.Client(address, timeout=_CONNECTING, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"no Dask scheduler answers at {address}: {error_text(error)}") from None
    with _without_tracebacks(), client:
        if not client.nthreads():
            logging.getLogger("playbench").warning("Waiting for workers to join %s", address)
        try:
            _feed(client, jobs, keep, distributed)
        except (distributed.CancelledError, OSError) as error:
            if client.status == "running" and isinstance(error, OSError) and error.errno:
                raise  # the disk's, not the cluster's
            raise PlaybenchError(f"the scheduler at {address} was lost; run this again to go on") from None
        with contextlib.suppress(OSError):  # a worker that has just left has nothing to release
            client.run(_release, on_error="ignore")


@contextlib.contextmanager
def _without_tracebacks() -> Iterator[None]:
    """Dask's client logs one when it loses the scheduler, which we tell of ourselves."""

    def is_plain(record: logging.LogRecord) -> bool:
        return not record.exc_info

    logger = logging.getLogger("distributed.client")
    logger.addFilter(is_plain)
    try:
        yield
    finally:
        logger.removeFilter(is_plain)


def _feed(client: Any, jobs: Jobs, keep: Keep, distributed: Any) -> None:
    under_way: dict[Any, int] = {}
    ended = distributed.as_completed(loop=client.loop)
    room, counted = 0, -_RECOUNT
    while True:
        if time.monotonic() > counted + _RECOUNT:
            room, counted = _JOBS_A_THREAD * max(1, sum(client.nthreads().values())), time.monotonic()
        for run, job in itertools.islice(jobs, max(0, room - len(under_way))):
            future = client.submit(_perform, job, pure=False)
            under_way[future] = run
            ended.add(future)
        if not under_way:
            return
        future = next(ended)
        try:
            outcome = future.result()
        except distributed.KilledWorker:
            outcome = failure("every worker that took it was lost")
        except Exception as error:
            if future.status != "error":
                raise
            raise PlaybenchError(f"a worker of the cluster failed with {error_text(error)}") from None
        keep(under_way.pop(future), outcome)


def _perform(job: Job) -> bytes:
    try:
        process = _idle.pop()
    except IndexError:
        process = Worker()
        process.prepare(perform)
    process.send(job)
    try:
        outcome = process.receive()
    except Died as death:
        process.close()
        return lost(death)
    _idle.append(process)
    return outcome


def _release() -> None:
    with contextlib.suppress(IndexError):
        while True:
            _idle.pop().close()
