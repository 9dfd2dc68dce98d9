"""Moves keys out of the device and into it, encrypted under another key."""

from dataclasses import dataclass

from monpro.algorithms.base import Fields, Options
from monpro.errors import InputError, InvalidCiphertext
from monpro.key import Key
from monpro.key_fields import KeyType
from monpro.secret_key import key_in
from monpro.spec import wire
from monpro.spec.algorithm import Use
from monpro.spec.wire import Wrapping
from monpro.spec.wrapping_commands import UNWRAP, WRAP
from monpro.store.listings import NewKey

METHODS = {method.name.lower().replace("_", "-"): method for method in Wrapping}
_UNDER_AES, _UNDER_RSA = ("kwp", "kw"), ("rsa-aes", "oaep")
_AES_BITS = (128, 192, 256)


@dataclass(frozen=True)
class Under:
    """A wrapping key, and how it is used. `options` are those of RSA-OAEP."""

    key: Key
    method: str | None
    options: Options

    def fields(self) -> Fields:
        """All but `second`."""
        key = self.key
        if Use.WRAP not in key._row.uses:
            raise InputError(f"wrapping needs an AES or RSA key, and this one is {key.algorithm}", "wrong_key_kind")
        own = _UNDER_AES if key.is_secret else _UNDER_RSA
        if (method := own[0] if self.method is None else str(self.method).lower()) not in own:
            raise InputError(f"{key._row.title} keys wrap by {' or '.join(own)}, not {method}", "wrong_key_kind")
        if key.is_secret and self.options != Options():
            raise InputError(f"a hash and a label are for RSA keys, and this one is {key.algorithm}")
        return {"method": METHODS[method], "oaep": b"" if key.is_secret else key._encryption(self.options)}


def wrap(under: Under, target: Key, aes_bits: int) -> bytes:
    slots, fields = under.key._slots, under.fields()
    if not isinstance(target, Key) or target._slots is not slots:
        raise InputError("the key to wrap must be a key on the same device")
    if aes_bits not in _AES_BITS:
        raise InputError(f"an AES key has 128, 192 or 256 bits, not {aes_bits!r}", "unsupported_size")
    if fields["method"] == Wrapping.OAEP and not target.is_secret:
        raise InputError("oaep wraps only secret keys; rsa-aes wraps any", "wrong_key_kind")
    with slots.client.operation():
        handles = {"handle": target._handle(), "second": under.key._handle()}
        return slots.client.call(WRAP, **handles, **fields, aes_size=aes_bits // 8).ciphertext


def unwrap(under: Under, wrapped: bytes, key_type: KeyType, new: NewKey) -> Key:
    slots, name = under.key._slots, new.encoded_name
    fields = under.fields() | {"kind": key_type.kind, "domain": key_type.domain, "policy": new.policy(key_type.kind)}
    if len(wrapped) > wire.BULK_BYTES:
        raise InvalidCiphertext(f"a wrapped key has at most {wire.BULK_BYTES:,} bytes", "invalid_ciphertext")
    with slots.client.operation():
        reply = slots.fill(UNWRAP, fields | {"name": name, "second": under.key._handle(), "wrapped": wrapped})
        return key_in(slots, slots.describe(reply, name))
