"""Many jobs at once: on this machine's cores, or on a Ray cluster. The results are the same."""

import logging
import os
import socket
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures.process import BrokenProcessPool
from typing import TypeVar

import joblib

from triagym.files.errors import InputError, TriagymError, quote
from triagym.files.extras import require_extra

Job = TypeVar("Job")
Result = TypeVar("Result")

RETRIES = 3


def run_jobs(
    work: Callable[[Job], Result], jobs: Mapping[str, Job], cluster: str | None = None
) -> Iterator[tuple[str, Result]]:
    """Yields each job's name and result as it finishes. A job whose worker is lost is run again.

    Jobs share no files with the caller: all that they need is in the job, and all that they make in the result.
    """
    if jobs:
        yield from _on_cores(work, jobs) if cluster is None else _on_cluster(work, jobs, cluster)


def _lost(name: str) -> TriagymError:
    return TriagymError(
        f"the worker of {name} was lost {1 + RETRIES} times. Check its memory, then run the command again."
    )


def _named(work: Callable[[Job], Result], name: str, job: Job) -> tuple[str, Result]:
    return name, work(job)


def _on_cores(work: Callable[[Job], Result], jobs: Mapping[str, Job]) -> Iterator[tuple[str, Result]]:
    missing = dict(jobs)
    for _ in range(1 + RETRIES):
        pool = joblib.Parallel(min(len(jobs), joblib.cpu_count()), return_as="generator_unordered", batch_size=1)
        try:
            for name, result in pool([joblib.delayed(_named)(work, *each) for each in missing.items()]):
                del missing[name]
                yield name, result
            return
        except BrokenProcessPool:
            continue
    raise _lost(next(iter(missing)))


def check_cluster(address: str) -> None:
    """Ray itself would go on trying a wrong address for minutes."""
    require_extra("ray", "ray", "--cluster")
    host, _, port = address.removeprefix("ray://").rpartition(":")
    if not (host and port.isdigit() and int(port) < 2**16):
        raise InputError(f"--cluster {quote(address)}: write the head node's address as HOST:PORT.")
    try:
        socket.create_connection((host.strip("[]"), int(port)), timeout=10).close()
    except OSError as error:
        raise InputError(
            f"--cluster {address}: no answer ({error}). Start the cluster, or check the address."
        ) from None


def _on_cluster(work: Callable[[Job], Result], jobs: Mapping[str, Job], address: str) -> Iterator[tuple[str, Result]]:
    check_cluster(address)
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    import ray

    try:
        ray.init(address, logging_level=logging.ERROR, log_to_driver=False)
    except (ConnectionError, RuntimeError) as error:
        raise InputError(f"--cluster {address}: {error} Join this machine to it with 'ray start'.") from None
    try:
        remote = ray.remote(num_cpus=1, max_retries=RETRIES)(work)
        running = {remote.remote(job): name for name, job in jobs.items()}
        while running:
            for finished in ray.wait(list(running), timeout=1)[0]:
                name = running.pop(finished)
                try:
                    yield name, ray.get(finished)
                except ray.exceptions.RayTaskError as error:
                    raise TriagymError(f"{name} failed on the cluster: {error.cause}") from None
                except ray.exceptions.RayError:
                    raise _lost(name) from None
    finally:
        ray.shutdown()
