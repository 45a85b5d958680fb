"""From a stream of documents, through workers, to an output."""

import logging
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import islice

from featcoref import migrations
from featcoref.batch.job import Job, Outcome
from featcoref.batch.output import Output, chained
from featcoref.core.batches import batches, with_pauses
from featcoref.core.errors import FeatcorefError
from featcoref.core.progress import track
from featcoref.formats.records import Failure, Record, size
from featcoref.workers import workers

log = logging.getLogger(__name__)


def _resumed(job: Job, done: Iterable[list[Record]], inputs: str) -> tuple[Job, str]:
    """The job that wrote ``inputs`` after the ``done`` batches, and its digest in today's form."""
    earlier = list(job.earlier())
    now = {one.fingerprint: one for one in (job, *(one for one, _ in earlier))}
    then = {digest: one for one, digest in earlier}
    for batch in done:
        now = {chained(digest, batch): one for digest, one in now.items()}
        then = {migrations.chained(digest, batch): one for digest, one in then.items()}
    if inputs not in now | then:
        problem = "the unfinished run had other documents, options or another model"
        raise FeatcorefError(f"{problem}; repeat its command, or delete its .progress file")
    if inputs not in now:
        problem = "this run began under an earlier release, whose answers and fields differ"
        log.warning("%s; to have them all alike, delete its .progress file", problem)
    found = (now | then)[inputs]
    return found, next(
        digest for digest, one in now.items() if one.fingerprint == found.fingerprint
    )


def resolve_all(
    job: Job,
    records: Iterable[Record],
    output: Output,
    jobs: int,
    scheduler: str | None,
    may_pause: bool,
) -> None:
    """Resolve and write whatever ``output`` does not hold yet.

    Where the input ``may_pause``, a batch does not wait to be filled, unless it could be resumed.
    """
    tally = output.tally
    waiting = batches(with_pauses(records) if may_pause and not output.progress else records, size)
    if tally.batches:
        job, tally.inputs = _resumed(job, islice(waiting, tally.batches), tally.inputs)
        log.info("Resuming after %d documents", tally.documents)
    else:
        output.put(job.writer.opening())
    resumed, digests = tally.inputs, deque[str]()  # of the batches that workers have

    def handed_out() -> Iterator[list[Record]]:
        inputs = resumed
        for batch in waiting:
            digests.append(inputs := chained(inputs, batch))
            yield batch

    def written(results: Iterable[list[Outcome]]) -> Iterator[Outcome]:
        for outcomes in results:
            output.write(outcomes, digests.popleft())
            yield from outcomes

    with workers(job, jobs, scheduler, processes=True) as pool:
        for outcome in track(written(pool.map(Job.run, handed_out())), "Documents"):
            if isinstance(outcome, Failure):
                log.error("%s", outcome.message)
    output.put(job.writer.closing())
