"""``featcoref export``."""

from pathlib import Path

import click

from featcoref.core.errors import UsageError


@click.command("export")
@click.argument("model", metavar="MODEL")
@click.option("--out", required=True, type=click.Path(path_type=Path), metavar="DIR")
@click.option("--overwrite", is_flag=True, help="Replace a model that is there.")
def command(model: str, out: Path, overwrite: bool) -> None:
    """Make a span model small, and free of PyTorch.

    The new folder runs on ONNX Runtime, wherever --model is taken.
    """
    from featcoref import storage
    from featcoref.cli.terminal import note
    from featcoref.pipeline.folder import model_folder
    from featcoref.pipeline.model import load

    if storage.real(model_folder(model)).is_relative_to(storage.real(out)):
        raise UsageError(f"--out {out} would replace the model itself; choose another name")
    load(model).export(out, overwrite)
    size = sum(path.stat().st_size for path in out.iterdir())
    note(f"Wrote {out} ({size / 1e6:.1f} MB). It runs without PyTorch.")
