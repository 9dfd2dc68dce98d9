"""What a JSON document holds that could be a key."""

import json
from dataclasses import dataclass, field
from typing import Any

from monpro.errors import InputError
from monpro.keyfile.limits import MAX_DEPTH, TOO_DEEP


@dataclass(repr=False)
class Contents:
    """Both are in the document's order. A string that is itself JSON stands for what that holds."""

    strings: list[str] = field(default_factory=list)
    web_keys: list[dict[str, Any]] = field(default_factory=list)


class _Members(list[tuple[str, Any]]):
    """An object. A dictionary would hide all but the last of the members that share a name."""


_DECODER = json.JSONDecoder(object_pairs_hook=_Members, parse_int=float)


def read_json(text: str) -> Contents | None:
    """None unless all of `text` is one object, array or string."""
    contents = Contents()
    return contents if _add_document(text, contents, 0) else None


def read_json_amid_text(text: str) -> Contents:
    """Reads the document that starts at the first brace."""
    start = 0 if text.startswith("[") else max(0, text.find("{"))
    try:
        document, end = _DECODER.raw_decode(text, start)
    except json.JSONDecodeError as error:
        raise InputError(f"the key file is not valid JSON: {error.msg} at line {error.lineno}") from None
    if '"kty"' in text[end:]:
        raise InputError("the key file holds several JSON Web Keys: keep only the one to use")
    contents = Contents()
    _add(document, contents, 0)
    return contents


def _add_document(text: str, contents: Contents, depth: int) -> bool:
    if not text.lstrip().startswith(("{", "[", '"')):
        return False
    try:
        document = _DECODER.decode(text)
    except json.JSONDecodeError:
        return False
    _add(document, contents, depth)
    return True


def _add(value: object, contents: Contents, depth: int) -> None:
    if depth > MAX_DEPTH:
        raise InputError(TOO_DEEP)
    if isinstance(value, _Members):
        members = dict(value)
        if "kty" in members:
            if any(members[name] != member for name, member in value):
                raise InputError("the JSON Web Key has two different members of one name")
            contents.web_keys.append(members)
        value = [member for _name, member in value]
    if isinstance(value, list):
        for item in value:
            _add(item, contents, depth + 1)
    elif isinstance(value, str) and not _add_document(value, contents, depth + 1):
        contents.strings.append(value)
