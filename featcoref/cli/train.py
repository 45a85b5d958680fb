"""``featcoref train``."""

from functools import partial
from pathlib import Path
from typing import Any

import click

from featcoref.cli import options


@click.command("train")
@options.recipe
@click.option("--from", "start", metavar="MODEL", help="Go on from a folder, en-neural or en.")
@options.test
@options.allow_overlap
@click.option("--folds", type=click.IntRange(2), metavar="N", help="Also cross-validate on train.")
@click.option("--out", type=click.Path(path_type=Path), metavar="DIR", help="Save the model here.")
@click.option("--overwrite", is_flag=True, help="Replace a model that is already there.")
@click.option(
    "--checkpoints",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="Where a neural run keeps its log and resumes from. [default: OUT.checkpoints]",
)
@options.matching
@options.as_json
def command(
    test_path: str | None,
    folds: int | None,
    out: Path | None,
    overwrite: bool,
    checkpoints: Path | None,
    match: Any,
    singletons: Any,
    zeros: Any,
    as_json: bool,
    **given: Any,
) -> None:
    """Train a resolver, and score it on dev and on test."""
    from featcoref import storage
    from featcoref.cli.terminal import note, print_json, print_scores
    from featcoref.corpora.specification import read_key
    from featcoref.evaluation.scorer import score
    from featcoref.pipeline.folder import check_destination
    from featcoref.pipeline.mixing import check_overlap
    from featcoref.pipeline.model import load

    trainer = options.make_trainer(given)
    if out:
        check_destination(out, overwrite)
    if out and trainer.system.is_main_process:  # until the command ends
        click.get_current_context().with_resource(storage.locked(out))
    train, dev = options.read_data(given)
    # It is checked now, so that a slip shows before the training. Only the finished model sees it.
    test = options.with_other_parses(read_key(test_path), given) if test_path else []
    overlap = {
        split: count
        for split, examples in {"dev": dev, "test": test}.items()
        if (count := check_overlap(train, examples, split, given["allow_overlap"]))
    }
    scored = partial(
        score, match=match, singletons=singletons, zeros=zeros, language=trainer.language.code
    )
    folded, answers = trainer.cross_validate(train, folds) if folds else ([], [])
    crossed = scored(folded, answers) if folds else None
    temporary = Path(f"{storage.real(out)}.checkpoints") if out and not checkpoints else None
    model = trainer.train(train, dev, checkpoints or temporary)
    if not trainer.system.is_main_process:
        return
    if out:
        model.save(out, overwrite=overwrite)
    if temporary:
        trainer.system.discard(temporary)
    scores = scored(dev, model.predict(dev)) if dev else None
    tested = scored(test, model.predict(test)) if test else None
    # The parent is scored on the first of these that there is.
    split, key = ("dev", dev) if dev else ("train", folded) if folds else ("test", test)
    parent = load(given["start"], any_language=True) if given["start"] and key else None
    before = scored(key, parent.predict(key)) if parent else None
    if as_json:
        report: dict[str, Any] = scores.to_dict() if scores else {"conll": None}
        report |= {"chosen_on_dev": True} if trainer.system.uses_dev else {}
        report |= {"also_trained_on": overlap} if overlap else {}
        report |= {"test": tested.to_dict()} if tested else {}
        report |= {"before": {"split": split, **before.to_dict()}} if before else {}
        print_json(report | ({"cross_validation": crossed.to_dict()} if crossed else {}))
    else:
        if before:
            print_scores(before, f"{split.capitalize()}, before: {given['start']} as it is")
        if crossed:
            print_scores(crossed, f"Train, {folds} folds")
        if scores:
            print_scores(scores, "Dev (chosen on it)" if trainer.system.uses_dev else "Dev")
        if tested:
            print_scores(tested, "Test")
    if not (scores or crossed or tested):
        note("No score, as there is no --dev; --folds 5 cross-validates instead.")
    unsaved = "Nothing was saved; add --out DIR to keep the model."
    note(f"Saved the model in {out}" if out else unsaved)
