"""Refuses, before a command starts, options whose files would destroy or starve each other."""

import os
import stat

from monpro.cli.files import descriptor_of
from monpro.cli.parser import DEVICE_PREFIX, Arguments
from monpro.cli.precious import why_precious
from monpro.cli.terminal import named
from monpro.errors import InputError

# An option's destination: what its file is, and the variable that stands in for the option.
_SECRET_INPUTS = {
    "key": ("the key file", None),
    "wrapping_key": ("the wrapping key's file", None),
    "passphrase_file": ("the passphrase file", None),
    "link_key": ("the link key", "MONPRO_LINK_KEY"),
    "new_link_key": ("the new link key", None),
    "pin_file": ("the PIN file", "MONPRO_PIN_FILE"),
    "new_pin_file": ("the new PIN's file", None),
    "flash": ("the flash file", "MONPRO_FLASH"),
}
_OTHER_INPUTS = ("peer", "sig", "input", "certificate", "aad")
_OUTPUTS = ("output", "secret_out", "plot", "trace", "save")
_STDIN, _STDOUT = 0, 1


def refuse_clashes(arguments: Arguments) -> None:
    paths = {name: _input_path(arguments, name) for name in (*_SECRET_INPUTS, *_OTHER_INPUTS)}
    sharing = [name for name, path in paths.items() if path is not None and descriptor_of(path, _STDIN) == _STDIN]
    if len(sharing) > 1:
        first, second = ("--in" if name == "input" else f"--{name.replace('_', '-')}" for name in sharing[:2])
        raise InputError(f"{first} and {second} cannot both be standard input")
    for name, (what, _variable) in _SECRET_INPUTS.items():
        if path := paths[name]:
            _protect(path, what, arguments)
    for name, what in getattr(arguments, "kept_inputs", {}).items():
        if path := paths[name]:
            _protect(path, what, arguments)
    if secret := getattr(arguments, "secret_out", None):
        _keep_apart(secret, arguments.output or "-")
    if not getattr(arguments, "force", False):
        _refuse_precious_outputs(arguments)


def _keep_apart(secret: str, ciphertext: str) -> None:
    """A secret in the ciphertext's file or pipe would be sent with it."""
    places = [_identity(path, _STDOUT) or descriptor_of(path, _STDOUT) or path for path in (secret, ciphertext)]
    if places[0] == places[1]:
        raise InputError("the secret and the ciphertext cannot go to the same place")


def _refuse_precious_outputs(arguments: Arguments) -> None:
    for path in _outputs(arguments):
        if descriptor_of(path, _STDOUT) is None and os.path.isfile(path) and (reason := why_precious(path)):
            advice = "use --force to replace it" if "force" in arguments else "choose another name"
            raise InputError(named(path, f"{reason}: {advice}"))


def _outputs(arguments: Arguments) -> list[str]:
    return [os.fspath(path) for name in _OUTPUTS if (path := getattr(arguments, name, None))]


def _protect(path: str, what: str, arguments: Arguments) -> None:
    """Refuses every output that is this input, under any name. A shell's redirection counts too."""
    identity = _identity(path, _STDIN)
    if identity is None:
        return
    for output in ("-", *_outputs(arguments)):
        if _identity(output, _STDOUT) == identity:
            name = "standard output" if output == "-" else output
            raise InputError(named(name, f"is {what}, which the output would replace"))


def _input_path(arguments: Arguments, name: str) -> str | None:
    path = getattr(arguments, name, None)
    if name == "input" and name in arguments and path is None:
        return None if getattr(arguments, "files", None) else "-"
    if name == "key" and path and path.startswith(DEVICE_PREFIX):
        return None
    if name == "wrapping_key" and not (path and os.path.lexists(path)):
        return None
    variable = _SECRET_INPUTS.get(name, ("", None))[1]
    return path or (os.environ.get(variable) if variable else None)


def _identity(path: str, standard: int) -> tuple[int, int] | str | None:
    """None for pipes and terminals, which keep nothing. A file that is yet to be made is known by its path."""
    descriptor = descriptor_of(path, standard)
    try:
        status = os.stat(path if descriptor is None else descriptor)
    except OSError:
        return os.path.realpath(path) if descriptor is None else None
    return (status.st_dev, status.st_ino) if stat.S_ISREG(status.st_mode) or stat.S_ISBLK(status.st_mode) else None
