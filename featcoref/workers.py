"""One parallel map, over this process's threads (joblib) or a Dask cluster."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from importlib import import_module
from typing import Any, Protocol, TypeVar, cast

from featcoref.core.errors import FeatcorefError

Shared = TypeVar("Shared")
Item = TypeVar("Item")
Result = TypeVar("Result")
Shared_co = TypeVar("Shared_co", covariant=True)

_PATIENCE = 20  # seconds to wait for a scheduler, and then for its first worker


class Workers(Protocol[Shared_co]):
    """Workers that all hold one large, read-only object."""

    def map(
        self, task: Callable[[Shared_co, Item], Result], items: Sequence[Item]
    ) -> Iterator[Result]:
        """``task(shared, item)`` for each item, in order."""


@contextmanager
def workers(
    shared: Shared, name: str, jobs: int = 1, scheduler: str | None = None
) -> Iterator[Workers[Shared]]:
    """Start ``jobs`` threads, or join the cluster at ``scheduler``.

    ``name`` identifies the shared object, so a run that resumes replaces what a killed one left.
    """
    if scheduler is None:
        yield _Threads(shared, jobs)
    else:
        with _cluster(shared, f"featcoref-{name}", scheduler) as cluster:
            yield cluster


class _Threads:
    """The work is in compiled loops that release the interpreter's lock, so threads suffice."""

    def __init__(self, shared: Any, jobs: int) -> None:
        self.shared, self.jobs = shared, jobs

    def map(self, task: Callable[[Any, Item], Result], items: Sequence[Item]) -> Iterator[Result]:
        from joblib import Parallel, delayed

        run = Parallel(self.jobs, backend="threading", return_as="generator")
        yield from run(delayed(task)(self.shared, item) for item in items)


class _Cluster:
    """The shared object travels as a worker plugin, so each worker gets it once, on joining."""

    def __init__(self, client: Any, name: str) -> None:
        self.client, self.name = client, name

    def map(self, task: Callable[[Any, Item], Result], items: Sequence[Item]) -> Iterator[Result]:
        from concurrent.futures import CancelledError

        from distributed import KilledWorker

        futures = [self.client.submit(_on_worker, self.name, task, i, pure=False) for i in items]
        try:
            for future in futures:
                yield future.result()
        except (CancelledError, KilledWorker) as error:
            fix = "check the workers' memory and logs, then run the same command to resume"
            raise FeatcorefError(f"the Dask cluster lost its work ({error}); {fix}") from None


def _on_worker(name: str, task: Callable[[Any, Item], Result], item: Item) -> Result:
    from distributed import get_worker

    return task(cast(Any, get_worker().plugins[name]).shared, item)


@contextmanager
def _cluster(shared: object, name: str, scheduler: str) -> Iterator[_Cluster]:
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
            yield _Cluster(client, name)
        finally:
            with suppress(OSError):  # the scheduler may be what failed
                client.unregister_worker_plugin(name)
