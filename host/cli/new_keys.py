"""The options of the commands that make a named key."""

from typing import Any

from monpro.cli.parser import Arguments, Parser

POLICY_OPTIONS = "--allow, --no-backup, --volatile, --exportable and --deterministic"

_DEFAULTS = {"allow": None, "backup": True, "volatile": False, "exportable": False, "deterministic": False}


def add_policy(parser: Parser) -> None:
    parser.add_allow()
    parser.add_argument("--no-backup", dest="backup", action="store_false", help="leave it out of every backup")
    parser.add_argument("--volatile", action="store_true", help="keep it only in RAM: it ends with the power")
    parser.add_argument("--exportable", action="store_true", help="let its owner wrap it; this cannot be set later")
    parser.add_argument("--deterministic", action="store_true", help="Ed25519 signs as RFC 8032 does, not hedged")


def policy_of(arguments: Arguments) -> dict[str, Any]:
    """As the library takes it."""
    return {name: getattr(arguments, name) for name in _DEFAULTS}


def has_policy(arguments: Arguments) -> bool:
    return policy_of(arguments) != _DEFAULTS
