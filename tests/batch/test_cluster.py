"""A Dask cluster as people have one: shared, with nannies, and with workers that come and go."""

import logging
import shutil

import pytest

from featcoref import FeatcorefError, workers
from featcoref.batch.job import Job
from featcoref.batch.writers import WRITERS


def test_two_runs_share_plain_workers_whose_warnings_are_shown(cluster, caplog):
    def warn_in_a_child(shared, item):
        def warn(number):
            logging.getLogger("featcoref").warning("odd: %d", number)
            return number

        return workers.in_own_process(warn, shared + item)

    address, start_worker = cluster
    nanny = start_worker(nanny=True)
    try:
        with workers.workers(10, scheduler=address) as first:
            with workers.workers(10, scheduler=address) as second:
                assert list(second.map(warn_in_a_child, [1])) == [11]
            assert list(first.map(warn_in_a_child, [2])) == [12]
    finally:
        nanny.terminate()  # which ends its worker too
        nanny.wait()
    assert [message for message in caplog.messages if "odd" in message] == ["odd: 11", "odd: 12"]


def test_the_loss_of_the_last_worker_is_reported(cluster, monkeypatch, caplog):
    monkeypatch.setattr(workers, "_WAIT", 2)
    address, start_worker = cluster
    worker = start_worker()
    with workers.workers(None, scheduler=address) as pool:
        worker.kill()
        with pytest.raises(FeatcorefError, match="no workers left"):
            list(pool.map(lambda _, item: item, [1]))
    assert "waiting 2 s" in caplog.text


def test_a_worker_refuses_a_model_that_was_replaced_during_the_run(model_folder, tmp_path):
    folder = shutil.copytree(model_folder, tmp_path / "model")
    job = Job.of(str(folder), None, (), WRITERS["json"], 0)
    manifest = folder / "manifest.json"
    manifest.write_text(manifest.read_text().replace('"seed": 0', '"seed": 1'))
    with pytest.raises(FeatcorefError, match="has changed during the run"):
        job.open()
