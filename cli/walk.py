"""`playbench walk`: line walks and figures of a fitness landscape."""

import json
import sys
from contextlib import nullcontext, redirect_stdout
from pathlib import Path
from typing import Annotated, Any

import typer

from playbench.cli.common import Force, Seed, resumable
from playbench.errors import InputError
from playbench.files import check_free


def _text(metavar: str, text: str) -> Any:
    return typer.Option(metavar=metavar, help=text)


def walk(
    problem: Annotated[
        str,
        typer.Argument(
            metavar="PROBLEM",
            help="mario-gan, mario-gan-offset, mario-gan-biobj, top-trumps, top-trumps-biobj, bbob, bbob-biobj, "
            "or FILE.py:NAME.",
        ),
    ],
    function: Annotated[str | None, _text("NUMBERS", 'As in 9, "1-5,9" or all. The default is the first.')] = None,
    instance: Annotated[int | None, typer.Option(help="The default is 1.")] = None,
    dimension: Annotated[int | None, typer.Option(help="The default is the suite's smallest.")] = None,
    generators: Annotated[
        str | None, _text("FOLDER", 'For Mario, the published generators: a folder of them, or "download".')
    ] = None,
    noise_seed: Annotated[int | None, typer.Option(help="Play each evaluation anew.")] = None,
    lower: Annotated[str | None, _text("VECTOR", "Your function's bounds: one number, or a list with commas.")] = None,
    upper: Annotated[str | None, _text("VECTOR", "Likewise.")] = None,
    integers: Annotated[bool, typer.Option("--integers", help="All variables take whole values only.")] = False,
    stand_in: Annotated[str | None, _text("FILE.py:NAME", "A cheaper function to compare with.")] = None,
    through: Annotated[str, _text("POINT", "random, best (the best-known vector), or a vector.")] = "random",
    to: Annotated[str | None, _text("POINT", "Also walk the straight line to this point.")] = None,
    known: Annotated[Path | None, _text("FILE", "Best-known values to use in place of the shipped ones.")] = None,
    variables: Annotated[
        str | None, _text("INDICES", 'Which to walk, from 0, as in "0-3,9". The default is all, up to 256.')
    ] = None,
    points: Annotated[int, typer.Option(help="On each line.")] = 101,
    samples: Annotated[int, typer.Option(help="Random vectors.")] = 1000,
    out: Annotated[Path | None, _text("DIR", "The folder for report.html, the plots and values.csv.")] = None,
    seed: Seed = 0,
    workers: Annotated[
        int | None, typer.Option(help="Cores to use. The default is all, but one to call a function of your own.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object a function.")] = False,
    force: Force = False,
) -> None:
    """Walk along each axis through one point, and measure plateaus, ruggedness and how good a stand-in is.

    With --out, a command that was stopped goes on from DIR/walk.checkpoint, which is deleted at the end.

    \b
    Examples:
      playbench walk mario-gan --function 9 --out walk
      playbench walk mario-gan-offset --function all
      playbench walk mine.py:cost --lower -5 --upper 5 --dimension 3
    """
    from playbench.workflows import walking
    from playbench.workflows.walking.result import FILES
    from playbench.workflows.walking.subject import names_code

    if function is not None and names_code(problem):
        raise InputError("--function goes with a suite, not with FILE.py:NAME")
    for name in FILES if out else ():
        check_free(Path(out or "", name), overwrite=force)
    checkpoint = out and out / "walk.checkpoint"
    options: dict[str, Any] = {
        "lower": _vector("lower", lower),
        "upper": _vector("upper", upper),
        "through": _vector("through", through, "random", "best"),
        "to": _vector("to", to, "random", "best"),
        "integers": integers or None,
        "instance": instance,
        "dimension": dimension,
        "generators": generators,
        "noise_seed": noise_seed,
        "stand_in": stand_in,
        "known": known,
        "variables": variables,
        "points": points,
        "samples": samples,
        "seed": seed,
        "workers": workers,
        "checkpoint": checkpoint,
        "progress": True,
    }
    # What a user's function prints must not mix with the result.
    with redirect_stdout(sys.stderr), resumable(checkpoint) if checkpoint else nullcontext():
        if function is None:
            found = walking.Survey([walking.walk(problem, **options)])
        else:
            found = walking.survey(problem, None if function == "all" else function, **options)
        page = out and found.save(out, overwrite=force, workers=workers, progress=True)
    if checkpoint:
        checkpoint.unlink(missing_ok=True)
    if as_json:
        print(*(json.dumps(each.summary()) for each in found.walks), sep="\n")
    else:
        print(found if found.walks[1:] else found.walks[0])
    print(f"Open {page} in a browser" if page else "For the plots, pass --out DIR", file=sys.stderr)


def _vector(option: str, text: str | None, *words: str) -> str | float | list[float] | None:
    if text is None or text in words:
        return text
    try:
        numbers = [float(part) for part in text.strip("[] ").split(",")]
    except ValueError:
        raise InputError(f"--{option} takes {' or '.join([*words, 'numbers with commas'])}, not {text!r:.60}") from None
    return numbers if numbers[1:] else numbers[0]
