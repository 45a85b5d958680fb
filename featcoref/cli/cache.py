"""``featcoref cache``."""

import shutil

import click

_KINDS = {
    "parses": "Parsed training documents",
    "encodings": "What frozen encoders made of training documents",
    "heads": "Finished frozen runs, which tuned ones start from",
    "downloads": "The files that named corpora were built from",
    "runs": "What unfinished experiments need in order to resume",
}


@click.group("cache", invoke_without_command=True)
@click.pass_context
def command(context: click.Context) -> None:
    """Show what is kept to save time, or clear it."""
    from featcoref import storage
    from featcoref.cli.terminal import print_table

    if context.invoked_subcommand:
        return
    rows = []
    for kind, meaning in _KINDS.items():
        files = (path for path in (storage.home() / kind).rglob("*") if path.is_file())
        rows.append((kind, f"{sum(path.stat().st_size for path in files) / 1e6:,.1f} MB", meaning))
    print_table(["Cache", "Size", f"In {storage.home()}"], rows)


@command.command("clear")
@click.argument("kinds", nargs=-1, type=click.Choice(list(_KINDS)))
def clear(kinds: tuple[str, ...]) -> None:
    """Delete some caches: by default, all but runs. Corpora and models stay."""
    from featcoref import storage

    for kind in kinds or _KINDS.keys() - {"runs"}:
        if (folder := storage.home() / kind).exists():
            shutil.rmtree(storage.real(folder))
            if folder.is_symlink():  # as to a larger disk
                storage.real(folder).mkdir()
