"""The options for the rules of TopTrumps and for reading a deck, which several commands share."""

import functools
import inspect
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple

import typer

if TYPE_CHECKING:
    from playbench.envs.toptrumps import Rules
    from playbench.levels import Deck
    from playbench.levels.deck_files import DeckFile

DECK_SUFFIXES = (".csv", ".tsv", ".xlsx")

LowerWins = Annotated[
    list[str] | None, typer.Option(metavar="CATEGORY", help="There the lower value wins. May be repeated.")
]
Decimal = Annotated[
    str | None, typer.Option(metavar="MARK", help="The decimal mark, . or , if the file leaves it open.")
]
Encoding = Annotated[str, typer.Option(help="Of a CSV file, such as cp1252.")]


class RuleOptions(NamedTuple):
    """The fields of `Rules`, which takes too long to import for --help."""

    players: Annotated[int, typer.Option(help="From 2 to 6.")] = 2
    keep_cards: Annotated[
        bool, typer.Option("--keep-cards", help="The winner of a trick keeps its cards. Otherwise each is played once.")
    ] = False
    pot: Annotated[
        bool, typer.Option("--pot", help="A tied trick goes to the next winner. Otherwise chance settles it.")
    ] = False
    max_rounds: Annotated[int | None, typer.Option(help="End a game after so many tricks.")] = None

    def rules(self) -> "Rules":
        from playbench.envs.toptrumps import Rules

        return Rules(*self)


class ReadingOptions(NamedTuple):
    """The options of `Deck.load`."""

    lower_wins: LowerWins = None
    higher_wins: Annotated[
        list[str] | None,
        typer.Option(metavar="COLUMN", help="Play it although it looks like card numbers or a total. May be repeated."),
    ] = None
    ignore: Annotated[list[str] | None, typer.Option(metavar="COLUMN", help="Not a category. May be repeated.")] = None
    names: Annotated[str | None, typer.Option(metavar="COLUMN", help="It holds the cards' names.")] = None
    decimal: Decimal = None
    encoding: Encoding = "utf-8"
    sheet: Annotated[str | None, typer.Option(metavar="NAME", help="The deck's sheet in an xlsx file.")] = None
    cards_in: Annotated[str | None, typer.Option(metavar="WAY", help="rows or columns, if that is in doubt.")] = None

    def file(self, path: Path) -> "DeckFile":
        from playbench.levels.deck_files import DeckFile

        return DeckFile.load(path, **{name: value for name, value in self._asdict().items() if value is not None})

    def deck(self, path: Path | str | None) -> "Deck":
        """The example deck, or else the user's, who is then told what is not in play."""
        from playbench.levels.deck import EXAMPLE_PATH

        file = self.file(Path(path or EXAMPLE_PATH))
        for what in file.left_out if path else ():
            print(f"Not in play: {what}", file=sys.stderr)
        return file.deck


def with_deck_options(command: Callable[..., None]) -> Callable[..., None]:
    """Show typer a command's RuleOptions and ReadingOptions as their fields, and gather those again for the call."""
    groups: dict[str, Any] = {}
    shown: list[inspect.Parameter] = []
    for name, parameter in inspect.signature(command).parameters.items():
        if parameter.annotation in (RuleOptions, ReadingOptions):
            groups[name] = parameter.annotation
            shown += inspect.signature(parameter.annotation).parameters.values()
        else:
            shown.append(parameter)

    @functools.wraps(command)
    def gather(**options: Any) -> None:
        gathered = {name: group(*map(options.pop, group._fields)) for name, group in groups.items()}
        command(**options, **gathered)

    vars(gather)["__signature__"] = inspect.Signature([it.replace(kind=it.KEYWORD_ONLY) for it in shown])
    gather.__annotations__ = {it.name: it.annotation for it in shown}
    return gather
