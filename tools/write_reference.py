"""Write docs/reference from the docstrings and the commands' help: python tools/write_reference.py"""

import functools
import importlib
import inspect
import re
import textwrap
from collections.abc import Mapping
from pathlib import Path

import gymnasium as gym
import typer

from playbench.cli.main import app

FOLDER = Path(__file__).parents[1] / "docs/reference"
PAGES = {
    "levels": ["levels"],
    "envs": ["envs.mario", "envs.mario.drawing", "envs.toptrumps", "envs.toptrumps.drawing", "envs.general"],
    "agents": ["agents", "agents.general"],
    "suites": ["suites"],
    "optim": ["optim", "optim.tours"],
    "workflows": ["workflows", "workflows.serving", "workflows.best_known"],
}
NOTICE = "<!-- Written by tools/write_reference.py. Edit the source, and run it again. -->"
LISTED = 50
SECTION = re.compile(r"([A-Z][a-z]+):\n( +.*)", re.DOTALL)


class Shown(str):
    __repr__ = str.__str__


def markdown(docstring):
    paragraphs = []
    for paragraph in docstring.split("\n\n"):
        if section := SECTION.fullmatch(paragraph):
            entries = [" ".join(entry.split()) for entry in re.split(r"\n(?=\S)", textwrap.dedent(section[2]))]
            entries = ["- " + re.sub(r"^([\w, *]+):", r"`\1`:", entry) for entry in entries]
            paragraphs += [f"{section[1]}:", "\n".join(entries)]
        else:
            paragraphs.append(f"```pycon\n{paragraph}\n```" if paragraph.lstrip().startswith(">>>") else paragraph)
    return "\n\n".join(paragraphs)


def signature(function):
    """Without types, and with "..." for a default that is no plain value."""

    def plain(parameter):
        default = parameter.default
        if default is not parameter.empty and (len(repr(default)) > 40 or "<" in repr(default)):
            default = Shown("...")
        return parameter.replace(annotation=parameter.empty, default=default)

    parameters = inspect.signature(function).parameters.values()
    return str(
        inspect.Signature([plain(it) for it in parameters if it.name not in ("self", "cls") and it.name[0] != "_"])
    )


def members(kind):
    """The documented ones, with those that it inherits from playbench's classes."""
    found = {}
    for base in reversed(kind.__mro__):
        for name, member in vars(base).items() if base.__module__.startswith("playbench") else ():
            is_property = isinstance(member, property | functools.cached_property)
            is_method = inspect.isfunction(member) or isinstance(member, classmethod | staticmethod)
            if (is_property or is_method) and name[0] != "_" and member.__doc__:
                title = name if is_property else name + signature(getattr(kind, name))
                found[name] = (
                    f"- `{title}`: {textwrap.indent(markdown(inspect.cleandoc(member.__doc__)), '  ').lstrip()}"
                )
    return ["Members:\n", *found.values()] if found else []


def constant(value):
    if not isinstance(value, tuple | Mapping):
        return f"`{re.sub(r'playbench[.a-z_]*', '', str(value))}`"
    return ", ".join(f"`{name}`" for name in value) if len(value) <= LISTED else f"{len(value)} names."


def entry(name, thing):
    if not (inspect.isclass(thing) or inspect.isfunction(thing)):
        return [f"### {name}", constant(thing)]
    # Dataclasses and named tuples make up a docstring where there is none.
    docstring = "" if (thing.__doc__ or "").startswith(f"{name}(") else inspect.cleandoc(thing.__doc__ or "")
    if hasattr(thing, "__members__"):
        return [f"### {name}", markdown(docstring), ", ".join(f"`{it.name}` {it.value}" for it in thing)]
    called = name if inspect.isclass(thing) and issubclass(thing, BaseException | dict) else name + signature(thing)
    return [
        f"### {name}",
        f"`{called}`",
        markdown(docstring),
        "\n".join(members(thing) if inspect.isclass(thing) else ()),
    ]


def modules_page(names):
    for module in (importlib.import_module(f"playbench.{name}") for name in names):
        yield from (f"## {module.__name__}", markdown(inspect.getdoc(module)))
        for name in sorted(module.__all__, key=str.casefold):
            yield from entry(name, getattr(module, name))


def environments_page():
    for spec in (spec for spec in gym.registry.values() if spec.namespace == "playbench"):
        yield f"## {spec.id}"
        kinds = list(map(gym.envs.registration.load_env_creator, (spec.entry_point, spec.vector_entry_point)))
        if stage := getattr(kinds[0], "stage", None):
            content = signature(stage)[1:-1]
            yield markdown(inspect.getdoc(stage))
            yield f"`**content` is `{content}`." if content else "It takes no `**content`."
        for kind in kinds:
            yield from entry(kind.__name__, kind)


def commands_page(command, name):
    summary, _, examples = inspect.cleandoc(command.help).partition("\b\n")
    yield from (f"## {name}", summary.strip(), examples and f"```text\n{examples}\n```")
    rows = []
    for option in command.params:
        names = ", ".join(f"`{it}`" for it in option.opts + option.secondary_opts)
        default = "" if option.default is None or isinstance(option.default, bool) else f"`{option.default}`"
        rows.append(f"| {names} | {'required' if option.required else default} | {option.help or ''} |")
    yield "\n".join(["| Option | Default | Meaning |", "|---|---|---|", *rows]) if rows else ""
    for word, part in sorted(getattr(command, "commands", {}).items()):
        yield from commands_page(part, f"{name} {word}")


def pages():
    parts = {name: modules_page(modules) for name, modules in PAGES.items()}
    parts |= {"gymnasium": environments_page(), "commands": commands_page(typer.main.get_command(app), "playbench")}
    return {
        FOLDER / f"{name}.md": "\n\n".join(filter(None, [NOTICE, f"# Reference: {name}", *blocks])) + "\n"
        for name, blocks in parts.items()
    }


if __name__ == "__main__":
    FOLDER.mkdir(exist_ok=True)
    for path, text in pages().items():
        path.write_text(text, encoding="utf-8")
