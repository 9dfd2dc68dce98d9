"""The members of a JSON Web Key."""

import base64
import re
from typing import Any

from monpro.errors import InputError
from monpro.keyfile.text import decode_base64

# Nothing but a number's own digits tells its length, so white space passes only where an encoder breaks its lines.
_ENCODER_LINES = re.compile(r"(?:(?>(?:\S{64}\r?\n)*)|(?>(?:\S{76}\r?\n)*))\S*+(?:\r?\n)?")
_STANDARD_ALPHABET = str.maketrans("-_", "+/")


class WebKey:
    def __init__(self, members: dict[str, Any]) -> None:
        self._members = members

    def __contains__(self, name: str) -> bool:
        return name in self._members

    def text(self, name: str) -> str:
        value = self._members.get(name)
        if not isinstance(value, str):
            raise InputError(f'the JSON Web Key has no string "{name}"')
        return value

    def octets(self, name: str) -> bytes:
        """Takes what an encoder would write for the value, in either alphabet, with all of its padding or none."""
        text = self.text(name)
        if _ENCODER_LINES.fullmatch(text) and (value := decode_base64(text)):
            written = base64.b64encode(value).decode()
            if "".join(text.split()).translate(_STANDARD_ALPHABET) in (written, written.rstrip("=")):
                return value
        raise InputError(f'the JSON Web Key\'s "{name}" is not base64url')

    def integer(self, name: str) -> int:
        return int.from_bytes(self.octets(name))
