"""Public keys with nothing around them, as smart cards, PKCS #11 and wallets give them out."""

from monpro.errors import InputError
from monpro.keyfile.forms import KeyFiles, each_form
from monpro.keyfile.names import fold
from monpro.keyfile.numbers import PublicKey


def find_point_curve(name: str) -> str:
    """Gives the usual name of a curve whose points may stand alone as public keys."""
    if not isinstance(name, str):
        raise InputError(f"a curve's name is a string, not {type(name).__name__}")
    for curve, files in _curves().items():
        if fold(name) in map(fold, (curve, *files.curves[curve])):
            return curve
    raise InputError(f"unsupported curve {name!r:.80}: use one of {', '.join(_curves())}")


def read_bare_point(data: bytes, curve: str) -> PublicKey | None:
    """None unless `data` has the form of a point of that curve."""
    files = _curves()[curve]
    return files.read_point(data, curve) if files.may_be_point(data, curve) else None


def refuse_bare_point(data: bytes, curve_name: str | None) -> None:
    """Raises if `data` could be a point, of a curve that is not `curve_name`."""
    fitting = [curve for curve, files in _curves().items() if files.may_be_point(data, curve)]
    if fitting and curve_name:
        raise InputError(f"{len(data)} bare bytes are no {curve_name} point: --curve could be {' or '.join(fitting)}")
    if fitting:
        advice = f"if they are a public key, name its curve with --curve ({' or '.join(fitting)})"
        raise InputError(f"the key file holds {len(data)} bare bytes: {advice}")


def _curves() -> dict[str, KeyFiles]:
    return {curve: files for files in each_form() for curve in files.curves}
