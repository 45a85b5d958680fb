"""One ordered, streaming map, over threads, processes (joblib) or a Dask cluster."""

import logging
import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, CancelledError
from contextlib import contextmanager, suppress
from importlib import import_module
from typing import Any, Protocol, TypeVar, cast

from featcoref.core.errors import FeatcorefError, printable

Shared = TypeVar("Shared")
Item = TypeVar("Item")
Result = TypeVar("Result")
Shared_co = TypeVar("Shared_co", covariant=True)

_PATIENCE = 20  # seconds to wait for a scheduler, and then for its first worker
_AHEAD = 4  # items handed out for each worker, which bounds memory
_ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1")
_LOST = "check the workers' memory and logs, then resume"

_pools = set[Any]()  # those that are running


class Workers(Protocol[Shared_co]):
    """Workers that all hold one read-only object."""

    def map(
        self, task: Callable[[Shared_co, Item], Result], items: Iterable[Item]
    ) -> Iterator[Result]:
        """``task(shared, item)`` for each item, in order."""


@contextmanager
def workers(
    shared: Shared, name: str, jobs: int = 1, scheduler: str | None = None, processes: bool = False
) -> Iterator[Workers[Shared]]:
    """Start ``jobs`` threads or processes, or join the cluster at ``scheduler``.

    Threads suit work in compiled loops, and processes a small ``shared``. ``name`` identifies that
    object, so a run that resumes replaces what a killed one left on the cluster.
    """
    if scheduler is not None:
        with _cluster(shared, f"featcoref-{name}", scheduler) as cluster:
            yield cluster
    elif processes and jobs > 1:
        with _processes(jobs, _ONE_THREAD) as pool:
            try:
                yield _Futures(lambda task, item: pool.submit(task, shared, item), lambda: jobs)
            except BrokenExecutor:
                raise FeatcorefError(f"a worker process was killed; {_LOST}") from None
    else:
        try:
            yield _Threads(shared, jobs)
        except KeyboardInterrupt:  # which only this thread hears
            for pool in list(_pools):
                pool.shutdown(kill_workers=True)
            raise


def in_own_process(task: Callable[[Item], Result], item: Item) -> Result:
    """``task(item)`` in a fresh process, which may be started from a thread or a Dask worker."""
    with _processes(1, {}) as pool:
        return cast(Result, pool.submit(task, item).result())


@contextmanager
def _processes(count: int, environment: dict[str, str]) -> Iterator[Any]:
    """Workers that end with their parent, and at once if it gives up on them."""
    from joblib.externals.loky import ProcessPoolExecutor

    pool = ProcessPoolExecutor(count, env=environment, initializer=_start, initargs=(os.getpid(),))
    _pools.add(pool)
    try:
        yield pool
    except BaseException:
        pool.shutdown(kill_workers=True)
        raise
    finally:
        _pools.discard(pool)
        pool.shutdown()


def _start(parent: int) -> None:
    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent handles Ctrl-C
    threading.Thread(target=watch, daemon=True).start()
    handler = logging.StreamHandler()
    handler.setFormatter(_Warnings())
    logging.getLogger("featcoref").addHandler(handler)


class _Warnings(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return printable(f"warning: {record.getMessage()}")


class _Threads:
    def __init__(self, shared: Any, jobs: int) -> None:
        self.shared, self.jobs = shared, jobs

    def map(self, task: Callable[[Any, Item], Result], items: Iterable[Item]) -> Iterator[Result]:
        if self.jobs == 1:
            return (task(self.shared, item) for item in items)
        from joblib import Parallel, delayed

        run = Parallel(self.jobs, backend="threading", return_as="generator")
        return run(delayed(task)(self.shared, item) for item in items)


class _Futures:
    """``capacity`` is the number of workers, which in a cluster may change."""

    def __init__(self, submit: Callable[[Any, Any], Any], capacity: Callable[[], int]) -> None:
        self.submit, self.capacity = submit, capacity

    def map(self, task: Callable[[Any, Item], Result], items: Iterable[Item]) -> Iterator[Result]:
        futures = deque[Any]()
        for item in items:
            futures.append(self.submit(task, item))
            while futures and (futures[0].done() or len(futures) > _AHEAD * self.capacity()):
                yield futures.popleft().result()
        while futures:
            yield futures.popleft().result()


def _on_worker(name: str, task: Callable[[Any, Item], Result], item: Item) -> Result:
    from distributed import get_worker

    return task(cast(Any, get_worker().plugins[name]).shared, item)


@contextmanager
def _cluster(shared: object, name: str, scheduler: str) -> Iterator[_Futures]:
    """The shared object travels as a worker plugin, so each worker gets it once, on joining."""
    try:
        dask: Any = import_module("distributed")
    except ImportError:
        raise FeatcorefError('--scheduler needs Dask; run: pip install ".[cluster]"') from None
    try:
        client = dask.Client(scheduler, timeout=_PATIENCE, set_as_default=False)
    except (OSError, ValueError) as error:
        fix = "start one with `dask scheduler`, and give its address as tcp://HOST:PORT"
        raise FeatcorefError(f"no Dask scheduler answers at {scheduler} ({error}); {fix}") from None
    with client:
        try:
            client.wait_for_workers(1, timeout=_PATIENCE)
        except TimeoutError:
            fix = f"start some with `dask worker {scheduler}`"
            raise FeatcorefError(f"the Dask cluster has no workers; {fix}") from None
        plugin = dask.WorkerPlugin()
        plugin.shared = shared
        client.register_plugin(plugin, name=name)
        try:
            yield _Futures(
                lambda task, item: client.submit(_on_worker, name, task, item, pure=False),
                lambda: sum(client.nthreads().values()),
            )
        except (CancelledError, dask.KilledWorker) as error:
            raise FeatcorefError(f"the Dask cluster lost its work ({error}); {_LOST}") from None
        finally:
            with suppress(OSError):  # the scheduler may be what failed
                client.unregister_worker_plugin(name)
