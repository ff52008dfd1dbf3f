"""The options for the rules of TopTrumps and for reading a deck, which several commands share."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from playbench.levels import Deck
    from playbench.levels.deck_files import DeckFile

DECK_SUFFIXES = (".csv", ".tsv", ".xlsx")

# The fields of playbench.envs.toptrumps.Rules.
Players = Annotated[int, typer.Option(help="From 2 to 6.")]
KeepCards = Annotated[
    bool, typer.Option("--keep-cards", help="The winner of a trick keeps its cards. Otherwise each is played once.")
]
Pot = Annotated[bool, typer.Option("--pot", help="A tied trick goes to the next winner. Otherwise chance settles it.")]
MaxRounds = Annotated[int | None, typer.Option(help="End a game after so many tricks.", show_default=False)]

# The options of Deck.load.
LowerWins = Annotated[
    list[str] | None, typer.Option(metavar="CATEGORY", help="There the lower value wins. May be repeated.")
]
HigherWins = Annotated[
    list[str] | None,
    typer.Option(metavar="COLUMN", help="Play it although it looks like card numbers or a total. May be repeated."),
]
Names = Annotated[str | None, typer.Option(metavar="COLUMN", help="It holds the cards' names.")]
Ignore = Annotated[list[str] | None, typer.Option(metavar="COLUMN", help="It is no category. May be repeated.")]
Decimal = Annotated[
    str | None, typer.Option(metavar="MARK", help="The decimal mark, . or , if the file leaves it open.")
]
Encoding = Annotated[str, typer.Option(help="Of a CSV file, such as cp1252.")]
Sheet = Annotated[str | None, typer.Option(metavar="NAME", help="The sheet of an xlsx file that holds the deck.")]


def load_deck_file(
    path: Path,
    lower_wins: LowerWins,
    higher_wins: HigherWins,
    ignore: Ignore,
    names: Names,
    decimal: Decimal,
    encoding: Encoding,
    sheet: Sheet,
) -> "DeckFile":
    from playbench.levels.deck_files import DeckFile

    return DeckFile.load(
        path,
        lower_wins=lower_wins or (),
        higher_wins=higher_wins or (),
        ignore=ignore or (),
        names=names,
        decimal=decimal,
        encoding=encoding,
        sheet=sheet,
    )


def load_deck(
    path: Path,
    lower_wins: LowerWins,
    higher_wins: HigherWins,
    ignore: Ignore,
    names: Names,
    decimal: Decimal,
    encoding: Encoding,
    sheet: Sheet,
) -> "Deck":
    """Also tell the user what is not in play, if the file is their own."""
    from playbench.levels.deck import EXAMPLE_PATH

    file = load_deck_file(path, lower_wins, higher_wins, ignore, names, decimal, encoding, sheet)
    for what in file.left_out if path != EXAMPLE_PATH else ():
        print(f"Not in play: {what}", file=sys.stderr)
    return file.deck
