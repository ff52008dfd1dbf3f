"""The command's entry point. Commands import the library only when they run, so that --help is quick."""

import atexit
import gc
import io
import sys
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

import playbench
from playbench.cli.balance import balance
from playbench.cli.best_known import best_known
from playbench.cli.bias import bias
from playbench.cli.check import check
from playbench.cli.convert import convert
from playbench.cli.judges import judges
from playbench.cli.learn import learn
from playbench.cli.measures import measures
from playbench.cli.optimize import optimize
from playbench.cli.play import play
from playbench.cli.playthroughs import playthroughs
from playbench.cli.render import render
from playbench.cli.report import report
from playbench.cli.run import run
from playbench.cli.serve import serve
from playbench.cli.tables import tables
from playbench.cli.train import train
from playbench.cli.walk import walk
from playbench.errors import PlaybenchError

USER_MISTAKE = 2
_OBJECTS_A_COLLECTION = 200_000


class _Listing(TyperGroup):
    """Typer's own list cuts each summary off at the end of the line, and puts groups last."""

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        summaries = {name: (command.help or "").partition("\n\n")[0] for name, command in self.commands.items()}
        with formatter.section("Commands"):
            formatter.write_dl(sorted(summaries.items()))


app = typer.Typer(
    cls=_Listing, add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None
)
for name, group in {"optimize": optimize, "play": play, "playthroughs": playthroughs}.items():
    app.add_typer(group, name=name, cls=_Listing)
for command in (
    balance,
    best_known,
    bias,
    check,
    convert,
    judges,
    learn,
    measures,
    render,
    report,
    run,
    serve,
    tables,
    train,
    walk,
):
    app.command()(command)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(playbench.__version__)
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    """Let agents play game content, measure what happened, and search for better content.

    \b
    Example:
      playbench optimize mario --out my-level
    """


def main(arguments: list[str] | None = None) -> int:
    try:
        return app(arguments, prog_name="playbench", standalone_mode=False) or 0
    except PlaybenchError as error:
        message = str(error)
    except OSError as error:
        message = f"{error.filename}: {error.strerror}" if error.filename else str(error)
    except typer.TyperException as error:
        message = error.format_message()
    print(message if message.startswith("Usage:") else f"playbench: {message}", file=sys.stderr)
    return USER_MISTAKE


def run_as_program() -> int:
    """`main`, with the settings that belong to a whole process."""
    # Numba is made of so many objects that searching them for garbage takes a third of a short job.
    gc.set_threshold(_OBJECTS_A_COLLECTION)
    atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a name that the terminal cannot show stops nothing
    return main()
