"""`sign` and `verify`."""

import contextlib
import os
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, BinaryIO

from monpro.arguments import digest_of
from monpro.cli.connection import open_key
from monpro.cli.file_clashes import refuse_clashes
from monpro.cli.files import descriptor_of, input_name, open_input, open_output
from monpro.cli.parser import Arguments, Commands, Parser
from monpro.cli.terminal import named, naming, note
from monpro.cli.text_input import MAX_VALUE_BYTES, read_printable
from monpro.errors import InputError, InvalidSignature
from monpro.key import Key
from monpro.keyfile.text import is_plain_text
from monpro.long_messages import read_message
from monpro.spec.domains import CURVES

_SUFFIX = ".sig"
_FILES_AT_ONCE = 256


def register(commands: Commands) -> None:
    parser = commands.add(
        "sign",
        sign,
        "sign a file",
        "monpro sign --key key.pem --in report.pdf --out report.sig",
    )
    parser.add_key("the private key")
    parser.add_input("what to sign")
    parser.add_output("the signature", input="what is being signed")
    parser.add_argument("files", nargs="*", metavar="FILE", help="sign each of these instead, into FILE.sig")
    _add_scheme(parser, pss="use RSA-PSS, with a salt as long as the hash")

    parser = commands.add(
        "verify", verify, "check a signature", "monpro verify --key signer.crt --in report.pdf --sig report.sig"
    )
    parser.add_key("a public key, private key or certificate")
    parser.add_curve()
    parser.add_input("what was signed")
    parser.add_argument("--sig", required=True, metavar="FILE", help="the signature: binary, base64 or hex")
    _add_scheme(parser, pss="expect RSA-PSS, with a salt of any length")


def _add_scheme(parser: Parser, pss: str) -> None:
    parser.add_hash(default=None)
    parser.add_argument("--pss", action="store_true", help=pss)
    parser.add_argument("--raw", action="store_true", help="an ECDSA signature is fixed-width r and s, not DER")
    parser.add_argument("--context", metavar="TEXT", help="an ML-DSA signature's context, of up to 255 bytes")
    parser.add_argument("--digest", action="store_true", help="the input is already hashed: binary, base64 or hex")


def sign(arguments: Arguments) -> None:
    if arguments.files:
        _sign_files(arguments)
        return
    with (
        open_input(arguments.input) as data,
        open_output(arguments.output) as write,
        open_key(arguments, private=True) as key,
        naming(arguments.key, InputError),
    ):
        if arguments.digest:
            write(key.sign_digest(_read_digest(data, arguments.hash or key.default_hash), **_scheme(arguments)))
        else:
            write(key.sign(data, **_scheme(arguments)))


def _sign_files(arguments: Arguments) -> None:
    """Goes on after a file that cannot be read, or whose signature cannot be written."""
    if arguments.input is not None or arguments.output is not None:
        raise InputError("give either FILE... or --in and --out")
    paths, signed = list(dict.fromkeys(arguments.files)), 0
    replaced = {os.path.realpath(path + _SUFFIX): path for path in paths}
    with open_key(arguments, private=True) as key, naming(arguments.key, InputError):
        # What is wrong with the options is told once.
        (key.sign_digests if arguments.digest else key.sign_many)([], **_scheme(arguments))
        for start in range(0, len(paths), _FILES_AT_ONCE):
            for path, signature in _signatures(key, paths[start : start + _FILES_AT_ONCE], replaced, arguments):
                with _going_on():
                    with open_output(path + _SUFFIX) as write:
                        write(signature)
                    signed += 1
    if signed != len(paths):
        raise InputError(f"{len(paths) - signed} of {len(paths)} files were not signed")


def _signatures(
    key: Key, paths: Sequence[str], replaced: Mapping[str, str], arguments: Arguments
) -> Iterator[tuple[str, bytes]]:
    """Of those files that can be read. Digests and short messages go to the device together."""
    inputs = {}
    for path in paths:
        with _going_on():
            _check_file(path, replaced, arguments)
            with open_input(path) as file:
                if not key.signs_messages:
                    name = arguments.hash or key.default_hash
                    inputs[path] = _read_digest(file, name) if arguments.digest else digest_of(file, name)
                elif (message := _read_if_short(file)) is not None:
                    inputs[path] = message
                else:
                    yield path, key.sign(file, **_scheme(arguments))
    if inputs:
        sign_all = key.sign_many if key.signs_messages else key.sign_digests
        yield from zip(inputs, sign_all(inputs.values(), **_scheme(arguments)), strict=True)


def _read_if_short(file: BinaryIO) -> bytes | None:
    if not file.seekable():
        return None
    message = read_message(file)
    file.seek(0)
    return message if isinstance(message, bytes) else None


@contextlib.contextmanager
def _going_on() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        note(str(error))


def _check_file(path: str, replaced: Mapping[str, str], arguments: Arguments) -> None:
    if descriptor_of(path, 0) is not None:
        raise InputError(named(path, "has no name for its signature: use --in and --out"))
    if other := replaced.get(os.path.realpath(path)):
        raise InputError(named(path, f"is where the signature of {other} goes"))
    refuse_clashes(Arguments(**vars(arguments) | {"input": path, "output": path + _SUFFIX}))


def verify(arguments: Arguments) -> None:
    with open_input(arguments.sig) as file:
        signature = read_printable(file)
    if not 0 < len(signature) <= MAX_VALUE_BYTES:
        cause = "is too large for a signature" if signature else "is empty"
        raise InvalidSignature(named(input_name(arguments.sig), cause))
    with (
        open_input(arguments.input) as data,
        open_key(arguments, private=False) as key,
        naming(arguments.key, InputError),
        naming(input_name(arguments.sig), InvalidSignature),
    ):
        try:
            if arguments.digest:
                key.verify_digest(
                    signature, _read_digest(data, arguments.hash or key.default_hash), **_scheme(arguments)
                )
            else:
                key.verify(signature, data, **_scheme(arguments))
        except InvalidSignature as error:
            raise InvalidSignature(f"{error}{_other_encoding(signature, key.algorithm, arguments.raw)}") from None
    print("Verified OK")


def _scheme(arguments: Arguments) -> dict[str, Any]:
    if arguments.context and arguments.digest:
        raise InputError("--context is for ML-DSA, which takes no --digest")
    context = {"context": os.fsencode(arguments.context)} if arguments.context else {}
    return {"hash": arguments.hash, "pss": arguments.pss, "raw": arguments.raw, **context}


def _read_digest(file: BinaryIO, hash_name: str) -> bytes:
    from monpro.keyfile.digest import read_digest

    with naming(file.name, InputError):
        return read_digest(file.read(MAX_VALUE_BYTES + 1), hash_name)


def _other_encoding(signature: bytes, algorithm: str, raw: bool) -> str:
    """Advice, if a signature is text that did not decode, or has the form of ECDSA that was not asked for."""
    from monpro.algorithms.ec.signatures import decode_der

    if is_plain_text(signature):
        return "; it is text, but not one value in hex or base64"
    if decode_der(signature):
        return "; it is in DER, so leave out --raw" if raw else ""
    fits = any(curve.name == algorithm and len(signature) == 2 * curve.order_bytes for curve in CURVES)
    return "; it has the length of fixed-width r and s, which need --raw" if fits and not raw else ""
