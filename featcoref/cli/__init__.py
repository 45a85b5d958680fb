"""The command line: the only code that prints or exits. Commands import their work when run."""

import os
import sys
from importlib import import_module
from typing import Any

import click

from featcoref.core.errors import FeatcorefError, UsageError, printable
from featcoref.version import __version__


class _Group(click.Group):
    """Turns the errors that a user can cause into one line and an exit status."""

    def invoke(self, ctx: click.Context) -> Any:
        from featcoref.cli.terminal import reporting

        try:
            with reporting():
                super().invoke(ctx)
            sys.stdout.flush()
        except FeatcorefError as error:
            click.echo(printable(str(error)), err=True)
            ctx.exit(2 if isinstance(error, UsageError) else 1)
        except BrokenPipeError:
            _drop_output()  # the reader has gone, as `head` does, so there is nothing to say
            ctx.exit(1)
        except OSError as error:
            place = printable(str(error.filename or "output"))
            click.echo(f"{place}: {error.strerror or error}; check the path and the disk", err=True)
            _drop_output()
            ctx.exit(1)
        except MemoryError:
            click.echo("out of memory; use fewer --jobs, or fewer or shorter documents", err=True)
            ctx.exit(1)
        except KeyboardInterrupt:
            click.echo("\nInterrupted. No file that was there before has been harmed.", err=True)
            ctx.exit(130)


def _drop_output() -> None:
    """If standard output is what failed, Python would complain again as it flushes at exit."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


@click.group(cls=_Group, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="featcoref")
def main() -> None:
    """Train, run and score coreference resolvers.

    A path may be a file, a folder, - for standard input, or a split such as sample:dev.
    """


_COMMANDS = """cache compare convert corpus experiment explain export features inspect resolve score
    select_features settings train"""
for _name in _COMMANDS.split():
    main.add_command(import_module(f"{__name__}.{_name}").command)
