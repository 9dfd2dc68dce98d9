"""`completion`."""

import argparse
from collections.abc import Iterator

from monpro.cli.parser import Arguments, Commands


def register(commands: Commands) -> None:
    example = "monpro completion bash"
    parser = commands.add("completion", completion, "print a script with which a shell completes commands", example)
    parser.add_argument("shell", choices=("bash", "zsh", "fish"))
    parser.set_defaults(parser=commands.parser)


def completion(arguments: Arguments) -> None:
    import shtab

    for action in _actions(arguments.parser):
        if action.metavar in ("FILE", "DIR", "PATH") or action.dest in ("key", "peer"):
            vars(action)["complete"] = shtab.DIRECTORY if action.metavar == "DIR" else shtab.FILE
    print(shtab.complete(arguments.parser, arguments.shell))


def _actions(parser: argparse.ArgumentParser) -> Iterator[argparse.Action]:
    for action in parser._actions:
        yield action
        for command in action.choices.values() if isinstance(action, argparse._SubParsersAction) else ():
            yield from _actions(command)
