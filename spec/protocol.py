"""Every command, from the modules here whose names end in `commands`."""

import importlib
import pkgutil
from pathlib import Path

from monpro.spec.command import Command
from monpro.spec.replies import Reply

_NAMES = (
    module.name for module in pkgutil.iter_modules([str(Path(__file__).parent)]) if module.name.endswith("commands")
)
_MODULES = [importlib.import_module(f"{__package__}.{name}") for name in _NAMES]
COMMANDS: list[Command[Reply]] = list(
    dict.fromkeys(value for module in _MODULES for value in vars(module).values() if isinstance(value, Command))
)

RETIRED_ACTIONS = {0x10: "import", 0x25: "sign", 0x26: "verify", 0x27: "sign", 0x28: "verify"}
"""Opcodes that no command has, and that audit logs hold. They are never used again."""
