"""``featcoref settings``."""

import click

from featcoref.cli import options


@click.command("settings")
@click.argument("system", default="stacked")
@options.language
def command(system: str, language: str) -> None:
    """List what --set can change in a system."""
    from featcoref.cli.terminal import print_settings
    from featcoref.core.system import Options
    from featcoref.pipeline.systems import system_type

    print_settings(system_type(system)(Options(system, language=language)).settings)
