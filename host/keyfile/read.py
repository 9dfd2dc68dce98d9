"""Recognises the form of a key file and hands it to that form's reader."""

import re

from monpro.errors import InputError
from monpro.keyfile import ber, numbers
from monpro.keyfile.bare import find_point_curve, read_bare_point, refuse_bare_point
from monpro.keyfile.certificates import certificates_among, certificates_of
from monpro.keyfile.contents import KeyFile, refusing
from monpro.keyfile.der import read_der, read_private
from monpro.keyfile.forms import PARAMETERS_ONLY, forms_of
from monpro.keyfile.json_text import read_json, read_json_amid_text
from monpro.keyfile.limits import MAX_FILE_BYTES, MAX_WRAPPINGS
from monpro.keyfile.passphrase import Passphrases, as_passphrases
from monpro.keyfile.pem import Block, find_blocks
from monpro.keyfile.text import decode_base64, decode_hex, decode_text, is_plain_text

_SSH_PUBLIC_KEY = re.compile(r"(?<![\w-])(?:ssh|ecdsa|sk)-\S{1,60}\s+(AAAA[A-Za-z0-9+/]+)")
_SSH_PUBLIC_BLOB = re.compile(rb"\0\0\0.(?:ssh|ecdsa|sk)-", re.DOTALL)
_SSH_PRIVATE_BLOB = b"openssh-key-v1\0"
_MICROSOFT_BLOB = re.compile(rb"[\x06\x07]\x02.{6}(?:RSA|DSS)[12]", re.DOTALL)
_MICROSOFT_PVK = bytes.fromhex("1ef1b5b0")
_BUNDLE_LABELS = ("PKCS7", "PKCS #7 SIGNED DATA", "CMS", "PKCS12")


def parse_key(
    source: object, passphrase: bytes | str | Passphrases | None = None, curve: str | None = None
) -> numbers.ParsedKey:
    """Takes a key file's content, a `cryptography` key or certificate, or numbers that are already parsed.

    `curve` is that of a bare point. Any other key must then be on it too.
    """
    return read_key_file(source, passphrase, curve).key


def read_key_file(
    source: object, passphrase: bytes | str | Passphrases | None = None, curve: str | None = None
) -> KeyFile:
    """As `parse_key`, but also gives the certificates that come with the key."""
    curve = None if curve is None else find_point_curve(curve)
    if isinstance(source, str):
        source = source.encode(errors="replace")
    if isinstance(source, KeyFile):
        found = source
    elif isinstance(source, numbers.ParsedKey):
        found = KeyFile(source)
    elif isinstance(source, bytes | bytearray | memoryview):
        found = _read_file(bytes(source), as_passphrases(passphrase), curve)
    else:
        from monpro.keyfile.objects import from_object

        found = KeyFile(from_object(source))
    if curve and curve != (own := forms_of(found.key).curve_of(found.key)):
        raise InputError(f"the key is on {own or 'no curve'}, but --curve names {curve}")
    return found


def _read_file(data: bytes, passphrases: Passphrases, curve: str | None) -> KeyFile:
    if len(data) > MAX_FILE_BYTES:
        raise InputError(f"the key file is too large: the limit is {MAX_FILE_BYTES >> 20} MiB")
    with refusing("the key file is damaged, or holds no key"):
        return _read(data, passphrases, curve, 0)


def _read(data: bytes, passphrases: Passphrases, curve: str | None, wrappings: int) -> KeyFile:
    if wrappings > MAX_WRAPPINGS:
        raise InputError(f"the key file is wrapped more often than the limit of {MAX_WRAPPINGS} times")
    if der := _der_of_file(data):
        # Inside hex or base64, a byte too many is damage.
        found = read_der(data if wrappings else der, passphrases)
        return KeyFile(found.key, lambda: found.carried() + certificates_of(data[len(der) :]))
    if key := _read_other_binary(data, passphrases):
        return KeyFile(key)
    # Before any reading as text: in some encoding, a point may begin as JSON does.
    if curve and not is_plain_text(data) and (key := read_bare_point(data, curve)):
        return KeyFile(key)
    text = decode_text(data).strip()
    if not text and not wrappings:
        raise InputError("the key file is empty")
    if in_text := _read_text(text, passphrases):
        return in_text
    if inner := decode_hex(text) or decode_base64(text):
        return _read(inner, passphrases, curve, wrappings + 1)
    if wrappings and curve and (key := read_bare_point(data, curve)):
        return KeyFile(key)
    if data.startswith(ber.SEQUENCE) and not is_plain_text(data):
        return read_der(data, passphrases)
    if wrappings or not is_plain_text(data):
        refuse_bare_point(data, curve)
    raise InputError("not a key file: expected PEM, DER, PKCS#12, OpenSSH or a JSON Web Key")


def _read_other_binary(data: bytes, passphrases: Passphrases) -> numbers.ParsedKey | None:
    if data.startswith(_SSH_PRIVATE_BLOB):
        return _read_block(Block("OPENSSH PRIVATE KEY", data), passphrases).key
    if _SSH_PUBLIC_BLOB.match(data):
        return _read_block(Block("SSH2 PUBLIC KEY", data), passphrases).key
    if data.startswith(_MICROSOFT_PVK) or _MICROSOFT_BLOB.match(data):
        from monpro.keyfile.microsoft import read_blob, read_pvk

        return read_pvk(data, passphrases) if data.startswith(_MICROSOFT_PVK) else read_blob(data)
    return None


def _read_text(text: str, passphrases: Passphrases) -> KeyFile | None:
    document = read_json(text)
    if blocks := _find_keys("\n".join(document.strings) if document else text):
        found = _read_block(_choose(blocks), passphrases)
        return KeyFile(found.key, lambda: found.carried() + certificates_among(blocks))
    if text.startswith("PuTTY-User-Key-File"):
        raise InputError("the key file is a PuTTY key: convert it with `puttygen KEY -O private-openssh -o NEW`")
    if document or '"kty"' in text or (text.startswith(("{", "[")) and "\ufffd" not in text):
        from monpro.keyfile.jwk import read_jwk

        return KeyFile(read_jwk((document or read_json_amid_text(text)).web_keys))
    return None


def _der_of_file(data: bytes) -> bytes | None:
    """A binary file may end in white space or zeros, and a certificate may be followed by its chain or its trust."""
    if not data.startswith(ber.SEQUENCE) or is_plain_text(data):
        return None
    try:
        der = ber.leading_value(data)
    except ber.FramingError:
        return None
    rest = data[len(der) :].strip(b"\0\t\n\r ")
    chained = ber.shape(ber.split(der)) == "ssb" and rest.startswith(ber.SEQUENCE)
    return der if chained or not rest else None


def _find_keys(text: str) -> list[Block]:
    return find_blocks(text) or [
        Block("SSH2 PUBLIC KEY", decode_base64(key) or b"") for key in _SSH_PUBLIC_KEY.findall(text)
    ]


def _choose(blocks: list[Block]) -> Block:
    """Prefers the private key, then the public key, then the first certificate, which is a chain's own."""
    for kind in ("PRIVATE KEY", "PUBLIC KEY"):
        found = {block for block in blocks if block.label.endswith(kind)}
        if len(found) > 1:
            raise InputError(f"the key file holds {len(found)} {kind.lower()}s: keep only the one to use")
        if found:
            return found.pop()
    for block in blocks:
        if "CERTIFICATE" in block.label or block.label in _BUNDLE_LABELS:
            return block
    if blocks[0].label.endswith("PARAMETERS"):
        raise InputError(PARAMETERS_ONLY)
    raise InputError(f"the key file holds a {blocks[0].label} block, not a key or a certificate")


def _read_block(block: Block, passphrases: Passphrases) -> KeyFile:
    if block.cipher is not None:
        from monpro.keyfile.encryption import sealed_pem

        return KeyFile(read_private(passphrases.unlock(sealed_pem(block).open)))
    if "SSH" in block.label:
        from monpro.keyfile import openssh

        if block.label.endswith("PUBLIC KEY"):
            return KeyFile(openssh.read_public(block.body))
        return KeyFile(openssh.read_private(block.body, passphrases))
    # The trust settings follow the certificate.
    return read_der(ber.leading_value(block.body) if block.label == "TRUSTED CERTIFICATE" else block.body, passphrases)
