"""One ordered, streaming map, over threads, processes (joblib) or a Dask cluster."""

import logging
import multiprocessing
import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, CancelledError, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from importlib import import_module
from typing import Any, Protocol, TypeVar, cast

from featcoref.core.errors import FeatcorefError, require

log = logging.getLogger("featcoref")

Shared = TypeVar("Shared")
Item = TypeVar("Item")
Result = TypeVar("Result")
Shared_co = TypeVar("Shared_co", covariant=True)
Logged = tuple[Any, ...]  # a logger's name, a level, a message and its arguments

_PATIENCE = 20  # seconds to wait for a scheduler, and then for its first worker
_WAIT = 60  # seconds to wait for another worker, after the last has gone
_PLUGIN = "featcoref-"  # and its client's id
_AHEAD = 4  # items handed out for each worker, which bounds memory
_MOST_THREADS = 4  # for one text; each has working memory of its own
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
    shared: Shared, jobs: int = 1, scheduler: str | None = None, processes: bool = False
) -> Iterator[Workers[Shared]]:
    """Start ``jobs`` threads or processes, or join the cluster at ``scheduler``.

    Threads suit work in compiled loops, and processes a small ``shared``.
    """
    if scheduler is not None:
        with _cluster(shared, scheduler) as cluster:
            yield cluster
    elif processes and jobs > 1:
        with _processes(jobs, _ONE_THREAD) as pool:
            try:
                yield _Futures(
                    lambda task, item: pool.submit(_with_warnings, task, shared, item), lambda: jobs
                )
            except BrokenExecutor:
                raise FeatcorefError(f"a worker process was killed; {_LOST}") from None
    else:
        try:
            yield _Threads(shared, jobs)
        except KeyboardInterrupt:  # which only this thread hears
            for pool in list(_pools):
                pool.shutdown(kill_workers=True)
            raise


@contextmanager
def spare_threads() -> Iterator[Callable[..., Iterator[Any]]]:
    """A ``map`` over the idle cores. There are none in a worker, or under ``OMP_NUM_THREADS=1``."""
    from joblib import cpu_count

    is_main = threading.current_thread() is threading.main_thread()
    limit = os.environ.get("OMP_NUM_THREADS", "")
    count = min(cpu_count(), int(limit) if limit.isdecimal() else _MOST_THREADS, _MOST_THREADS)
    if count < 2 or multiprocessing.parent_process() or not is_main:
        yield map
        return
    pool = ThreadPoolExecutor(count)
    try:
        yield pool.map
    finally:
        pool.shutdown(cancel_futures=True)


def in_own_process(task: Callable[[Item], Result], item: Item) -> Result:
    """``task(item)`` in a fresh process, which may be started from a thread or a Dask worker."""
    with _processes(1, {}) as pool:
        return _reported(pool.submit(_with_warnings, task, item).result())


@contextmanager
def _processes(count: int, environment: dict[str, str]) -> Iterator[Any]:
    """Workers that end with their parent, and at once if it gives up on them."""
    from joblib.externals.loky import ProcessPoolExecutor

    # A Dask worker is a daemon, which may have no children lest they outlive it. These never do.
    multiprocessing.current_process().daemon = False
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


class _Keeper(logging.Handler):
    """Collects one thread's warnings, to pass them to the process that the user watches."""

    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self.thread, self.records = threading.get_ident(), list[Logged]()

    def emit(self, record: logging.LogRecord) -> None:
        if record.thread == self.thread:
            plain = [a if isinstance(a, int | float) else str(a) for a in record.args or ()]
            self.records.append((record.name, record.levelno, str(record.msg), *plain))


def _with_warnings(task: Callable[..., Result], *arguments: Any) -> tuple[Result, list[Logged]]:
    log.addHandler(keeper := _Keeper())
    try:
        return task(*arguments), keeper.records
    finally:
        log.removeHandler(keeper)


def _reported(outcome: tuple[Result, list[Logged]]) -> Result:
    for name, *record in outcome[1]:
        logging.getLogger(name).log(*record)
    return outcome[0]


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
    """Workers behind an executor. ``capacity`` is their number, which may change."""

    def __init__(self, submit: Callable[[Any, Any], Any], capacity: Callable[[], int]) -> None:
        self.submit, self.capacity = submit, capacity

    def map(self, task: Callable[[Any, Item], Result], items: Iterable[Item]) -> Iterator[Result]:
        futures = deque[Any]()
        for item in items:
            futures.append(self.submit(task, item))
            while futures and (futures[0].done() or len(futures) > _AHEAD * self.capacity()):
                yield _reported(self._awaited(futures.popleft()))
        while futures:
            yield _reported(self._awaited(futures.popleft()))

    def _awaited(self, future: Any) -> Any:
        alone = 0  # seconds with no worker
        while not future.done():
            with suppress(TimeoutError):
                return future.result(timeout=1)
            alone = 0 if self.capacity() else alone + 1
            if alone == 2:
                log.warning("the Dask cluster has no workers left; waiting %d s for one", _WAIT)
            if alone > _WAIT:
                raise FeatcorefError(f"the Dask cluster has no workers left; {_LOST}")
        return future.result()


def _on_worker(name: str, task: Callable[[Any, Item], Result], item: Item) -> Any:
    from distributed import get_worker

    return _with_warnings(task, cast(Any, get_worker().plugins[name]).shared, item)


def _clear_leftovers(client: Any) -> None:
    """Remove what killed runs left on the workers."""
    plugins, clients = client.run_on_scheduler(
        lambda dask_scheduler: (list(dask_scheduler.worker_plugins), list(dask_scheduler.clients))
    )
    for name in plugins:
        if name.startswith(_PLUGIN) and name.removeprefix(_PLUGIN) not in clients:
            with suppress(ValueError, KeyError):  # another run was quicker
                client.unregister_worker_plugin(name)


@contextmanager
def _cluster(shared: object, scheduler: str) -> Iterator[_Futures]:
    """Join a Dask cluster. Each worker gets the shared object once, as a plugin, on joining."""
    require(["distributed"], "--scheduler", "cluster")
    dask: Any = import_module("distributed")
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
        _clear_leftovers(client)
        plugin, name = dask.WorkerPlugin(), _PLUGIN + client.id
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
