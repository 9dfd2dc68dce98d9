"""Generates `system_description`, the description that a device gives of itself."""

import json
from collections.abc import Sequence
from importlib.metadata import version

from monpro.soc.config import Config


def description_source(config: Config, port: str, compiler: str, compiler_flags: Sequence[str]) -> str:
    parameters = {"prime": {"lanes": config.lanes}, "binary": {"digit_size": config.digit_size}}
    description = {
        "version": version("monpro"),
        "port": port,
        "board": config.board,
        "clock_hz": config.clock_hz,
        "simulated": config.family == "sim",
        "engines": {name: parameters.get(name, {}) for name in sorted(config.engines)},
        "ed25519": config.has_ed25519,
        "compiler": compiler,
        "compiler_flags": " ".join(compiler_flags),
    }
    if config.weaknesses:
        description["weaknesses"] = sorted(config.weaknesses)
    literal = json.dumps(json.dumps(description, separators=(",", ":")))
    return f'#include "ports/soc/soc.h"\n\nconst char system_description[] = {literal};\n'
