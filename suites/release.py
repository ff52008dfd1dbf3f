"""The numbering of the GBEA's published code, which has fewer functions than the thesis."""

from playbench.errors import InputError, whole_number

# The thesis's number for each function of the release. Its Mario functions come in pairs: overworld, underground.
_THESIS_NUMBERS = {
    "mario-gan": [first + side for first in (1, 4, 7, 10, 13, 22, 64, 34, 25, 67, 37, 28, 70, 40) for side in (0, 1)],
    "mario-gan-biobj": list(range(1, 11)),
    "top-trumps": list(range(1, 6)),
    "top-trumps-biobj": list(range(1, 4)),
}
# Our name for each of the release's suites.
RELEASE_SUITES = {f"rw-{name}": name for name in _THESIS_NUMBERS}


def from_release(suite: str, function: int) -> int:
    """The thesis's number for a function of the release. The suite's name may begin with "rw-".

    >>> from_release("rw-mario-gan", 11)
    22
    """
    numbers = _numbers(suite)
    return numbers[whole_number("function", function, 1, len(numbers)) - 1]


def to_release(suite: str, function: int) -> int:
    """The release's number for a function of the thesis, if it has that function."""
    numbers = _numbers(suite)
    if whole_number("function", function, 1) not in numbers:
        raise InputError(f"the release's suite lacks the thesis's function {function} of {suite}")
    return numbers.index(function) + 1


def _numbers(suite: str) -> list[int]:
    if suite not in (*RELEASE_SUITES, *_THESIS_NUMBERS):
        raise InputError(f"the release has no suite {suite!r}; it has {', '.join(RELEASE_SUITES)}")
    return _THESIS_NUMBERS[suite.removeprefix("rw-")]
