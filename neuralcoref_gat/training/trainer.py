"""The training loop: one document a step on each process, through Accelerate."""

import logging
import math
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import replace

import numpy as np
import torch
from accelerate import Accelerator, DistributedDataParallelKwargs
from accelerate.utils import gather_object
from torch import Tensor

from featcoref import migrations
from featcoref.core.coreference import Example
from featcoref.core.digests import Digests, digest
from featcoref.core.document import Span
from featcoref.core.errors import FeatcorefError
from featcoref.core.progress import track
from featcoref.core.system import Run
from featcoref.evaluation import metrics
from featcoref.languages.language import Language
from featcoref.languages.universal.pronoun_forms import learn_clashes
from neuralcoref_gat import devices
from neuralcoref_gat.calibration import calibrate
from neuralcoref_gat.devices import stable_kernels, to_device, training_precision
from neuralcoref_gat.encoder.model import Encoder
from neuralcoref_gat.heads import heads_of
from neuralcoref_gat.network.loss import GoldSpans
from neuralcoref_gat.network.model import SpanRanker
from neuralcoref_gat.network.passages import Passages
from neuralcoref_gat.resolver import NeuralResolver
from neuralcoref_gat.settings import Settings
from neuralcoref_gat.training import checkpoints, schedule
from neuralcoref_gat.training.checkpoints import Progress
from neuralcoref_gat.training.examples import hold_out, learn_vocabularies
from neuralcoref_gat.training.parents import Start

log = logging.getLogger("featcoref")

# Until a model can rank, the thousands of spans before a run crowd out its right antecedents.
_CONTEXT_FROM = 0.6  # of the steps
_LOG_EVERY = 50  # steps; reading the loss is the loop's only wait for the device


def _accelerator(has_idle_weights: bool) -> Accelerator:
    options = DistributedDataParallelKwargs(find_unused_parameters=has_idle_weights)
    try:
        return Accelerator(
            cpu=devices.keeps_to_cpu(), mixed_precision="no", kwargs_handlers=[options]
        )
    except ValueError as error:
        problem = f"this process already has an Accelerator with other settings ({error})"
        raise FeatcorefError(f"{problem}; train before making it, or in another process") from None


class Training:
    """A fresh model with its data and its optimiser."""

    def __init__(
        self,
        examples: Sequence[Example],
        settings: Settings,
        language: Language,
        seed: int,
        start: Start | None = None,
    ) -> None:
        self.settings, self.seed, self._parent = settings, seed, start.digest if start else ""
        self.examples, self.held_out = hold_out(examples, settings.held_out)
        # An arbitrary encoder may have weights that play no part.
        self.accelerator = _accelerator(settings.fine_tune or settings.tuned_layers > 0)
        if self.accelerator.device.type not in ("cpu", "cuda"):
            problem = f"this process's Accelerator has the device {self.accelerator.device.type}"
            raise FeatcorefError(f"{problem}; set ACCELERATE_USE_CPU=true, or use another process")
        documents = [example.document for example in self.examples]
        known = start.vocabularies if start else {}
        vocabularies = learn_vocabularies(self.examples, settings, language, known)
        torch.manual_seed(seed)  # for the adapters
        encoder = Encoder.of(settings, start.encoder if start else None)
        self.passages = Passages(settings, language, vocabularies, encoder, cached=True)
        torch.manual_seed(seed)
        self.model = SpanRanker(settings, encoder, vocabularies)
        self.clashes = learn_clashes(self.examples, language) if language.is_universal else {}
        self.resolver = NeuralResolver(self.model, self.passages, clashes=self.clashes)
        self.resolver.to(self.accelerator.device)
        self.prepared = [self.passages.prepare(one) for one in track(documents, "Subwords")]
        self._first_weights = encoder.fingerprint(whole=True)
        self._heads = [(head, vocabularies[name]) for name, head in heads_of(settings).items()]
        if self.passages.frozen:
            self._encode()
        if start:
            self.model.inherit(start.weights)
        # What a step may take: a document, and a run of its words or else a random one.
        self.units: list[tuple[int, Span | None]] = [
            (index, run)
            for index, prepared in enumerate(self.prepared)
            for run in (self.passages.runs(prepared.inputs) if settings.whole_documents else [None])
        ]
        self.weights = [self.examples[index].weight for index, _ in self.units]
        visits = schedule.visits_an_epoch(self.weights)
        self.steps_an_epoch = math.ceil(visits / self.accelerator.num_processes)
        epochs = settings.tuned_epochs if settings.tuned_layers else settings.epochs
        self.steps = epochs * self.steps_an_epoch
        self.optimizer = self._optimizer()
        self.parallel = self.accelerator.prepare(self.model)

    def _encode(self) -> None:
        """Fill the cache, a share on each process, and take the statistics of a sample of it."""
        share = self.prepared[self.accelerator.process_index :: self.accelerator.num_processes]
        for prepared in track(share, "Encoding"):
            for block in prepared.inputs.blocks:
                self.passages.source(prepared.inputs, *block)
        self.accelerator.wait_for_everyone()
        if self.settings.tuned_layers:  # the frozen run's statistics come with its head
            return
        sample = []
        for prepared in self.prepared[:: len(self.prepared) // 50 + 1]:
            vectors = self.passages.source(prepared.inputs, *prepared.inputs.segments[0])
            assert isinstance(vectors, Tensor)
            sample.append(vectors.clone())
        self.model.mixer.standardise_by(torch.cat(sample))

    def _optimizer(self) -> torch.optim.AdamW:
        task, matrices, others = (list[Tensor]() for _ in range(3))
        for name, weight in self.model.named_parameters():
            if not name.startswith("encoder."):
                task.append(weight)
            elif weight.requires_grad:
                (matrices if weight.dim() > 1 else others).append(weight)
        groups = [
            {"params": task, "weight_decay": self.settings.weight_decay},
            {"params": matrices, "weight_decay": 0.01, "eps": 1e-6},
            {"params": others, "weight_decay": 0.0, "eps": 1e-6},
        ]
        return torch.optim.AdamW([group for group in groups if group["params"]], fused=True)

    def step(self, step: int) -> Tensor:
        """One update, and its loss, still on the device."""
        s, accelerator = self.settings, self.accelerator
        epoch, place = divmod(step, self.steps_an_epoch)
        order = schedule.epoch_order(self.weights, self.seed, epoch)
        turn = place * accelerator.num_processes + accelerator.process_index
        index, run = self.units[order[turn % len(order)]]
        random = np.random.default_rng([self.seed, step, accelerator.process_index + 1])
        torch.manual_seed(int(random.integers(2**63)))
        prepared = self.prepared[index]
        first, last = run or self.passages.excerpt(prepared.inputs, random)
        passage, context = self.passages.passage(prepared, first, last), None
        gold = GoldSpans.of(self.examples[index], passage, random, self._heads)
        if run and first and step >= _CONTEXT_FROM * self.steps:
            before = self.passages.passage(prepared, *self.passages.before(prepared.inputs, first))
            context = before, GoldSpans.of(self.examples[index], before, random)
        if s.genre_dropout and random.random() < s.genre_dropout:  # as text with no genre will be
            passage = replace(passage, genre=torch.zeros_like(passage.genre))
        self.parallel.train()
        is_rounded = s.adapter_rank and s.precision == "bf16"
        weights = self.passages.encoder.with_rounded_weights() if is_rounded else nullcontext()
        with stable_kernels(accelerator.device), weights:
            with training_precision(s, accelerator.device):
                loss = self.parallel(*to_device((passage, gold, context), accelerator.device))
            accelerator.backward(loss)
        accelerator.clip_grad_norm_(self.model.parameters(), 1.0)
        of_task = schedule.rate_factor(step, self.steps, s.warm_up)
        of_encoder = schedule.rate_factor(step, self.steps, schedule.ENCODER_WARM_UP)
        task_rate = s.tuned_rate if s.tuned_layers else s.rate
        for number, group in enumerate(self.optimizer.param_groups):
            group["lr"] = s.encoder_rate * of_encoder if number else task_rate * of_task
        self.optimizer.step()
        self.optimizer.zero_grad()
        return loss.detach()

    def inputs(self, dev: Sequence[Example]) -> Digests:
        """Digests of all that the weights depend on, beside the settings."""
        labels = (head.labels(one) or {} for head, _ in self._heads for one in self.examples)
        examples = [example.digest for example in (*self.examples, *dev)]
        return {
            "the data": digest(examples=examples, labels=[sorted(one.items()) for one in labels]),
            "the model to go on from": self._parent,
            "the seed": str(self.seed),
            "the encoder's configuration": self.passages.encoder.setup,
            "the encoder's weights": self._first_weights,
            "the tokenizer": digest(pieces=[one.inputs.pieces.ids for one in self.prepared]),
            "the number of processes": str(self.accelerator.num_processes),
        }

    def cache_key(self, dev: Sequence[Example]) -> str:
        """A digest of the settings and the inputs."""
        return digest(settings=checkpoints.weight_settings(self.settings), inputs=self.inputs(dev))

    def run(self, run: Run) -> NeuralResolver:
        """Take the steps that remain after the run's checkpoint."""
        defaults = checkpoints.defaults_of(run.checkpoints)
        history, is_main = self.resolver.history, self.accelerator.is_main_process
        progress = Progress(self.inputs(run.dev), defaults, self.model, self.optimizer, history)
        if run.checkpoints and (run.checkpoints / checkpoints.CHECKPOINT).exists():
            frozen = self.passages.frozen.fingerprint if self.passages.frozen else None
            recipe = self.settings, frozen, self.seed, self.steps, [*self.examples, *run.dev]
            progress.resume(run.checkpoints, migrations.training_digest(*recipe))
        if len(set(gather_object([history.step]))) > 1:
            problem = "the processes have different checkpoints"
            raise FeatcorefError(f"{problem}; give --checkpoints a folder that they all share")
        if is_main:
            where = (
                f"{devices.device_name(self.accelerator.device)} × {self.accelerator.num_processes}"
            )
            resumed = f", resuming after step {history.step}" if history.step else ""
            log.info("Training for %d steps on %s%s", self.steps, where, resumed)
        steps, losses = range(history.step + 1, self.steps + 1), []
        for step in track(steps, "Training") if is_main else steps:
            losses.append(self.step(step - 1))
            is_checkpoint = step % self.settings.checkpoint_every == 0 or step == self.steps
            if is_checkpoint or step % _LOG_EVERY == 0:
                loss = self._mean(losses, step)
                losses.clear()
                if is_main:
                    self._record(progress, run, step, loss, is_checkpoint)
        if best := devices.from_first_process(progress.best):  # which alone scores dev
            self.model.restore(best)
        return self._finished()

    def _finished(self) -> NeuralResolver:
        """The model as it will be loaded, calibrated on the held-out documents."""
        known = self.passages
        passages = Passages(self.settings, known.language, known.vocabularies, known.encoder, False)
        calibration = None
        if self.held_out:
            answers = ((one, self.resolver.resolve(one.document)) for one in self.held_out)
            calibration = calibrate(answers, known.language)
        return NeuralResolver(
            self.model, passages, self.resolver.history, calibration, self.clashes
        )

    def _mean(self, losses: list[Tensor], step: int) -> float:
        loss = float(self.accelerator.reduce(torch.stack(losses).mean(), "mean"))
        if not math.isfinite(loss):
            fix = "lower --set rate or encoder_rate, or use --set precision=fp32"
            raise FeatcorefError(f"training diverged before step {step}; {fix}")
        return loss

    def _score(self, examples: Sequence[Example]) -> float:
        counts = []
        for example in track(examples, "Scoring"):
            found = self.resolver.resolve(example.document).clusters
            counts.append(metrics.count(metrics.Overlap.of(example.clusters, found), metrics.CONLL))
        return float(metrics.f1(np.sum(counts, axis=0)))

    def _record(self, progress: Progress, run: Run, step: int, loss: float, keep: bool) -> None:
        record = {"step": step, "epoch": step / self.steps_an_epoch, "loss": loss}
        if keep and self.held_out:
            record["held_out"] = self._score(self.held_out)
        if keep and run.dev:
            record["dev"] = self._score(run.dev)
            if record["dev"] > progress.history.best_dev:
                state = self.model.trained_state()
                progress.best = {name: state[name].to("cpu", copy=True) for name in state}
        progress.history.records.append(record)
        if run.checkpoints:
            progress.history.write(run.checkpoints, plot=keep)
            if keep:
                progress.save(run.checkpoints)
