"""An AES, 3DES or HMAC key on the device."""

import io
import itertools
import time
from collections.abc import Callable, Iterable
from typing import Literal, TypeVar

from monpro.algorithms.base import Fields, Options, Plan
from monpro.arguments import Bytes, Data, as_bytes, as_natural
from monpro.cipher import CIPHERS, Cipher, cipher_named, cipher_parameters
from monpro.errors import DeviceError, InputError
from monpro.gcm import TAG_BYTES, GcmDecryptor, GcmEncryptor, chunks_of, too_short
from monpro.key import Key
from monpro.keyfile import numbers
from monpro.link.message import decode_strings, encode_fields
from monpro.mac import Mac
from monpro.operation import Context, Operation
from monpro.slots import Slot, Slots
from monpro.spec import commands
from monpro.spec.algorithm import Use
from monpro.spec.algorithms import aes
from monpro.spec.store import STORED_HANDLE
from monpro.spec.wire import CipherMode

WAIT_SECONDS = 10.0
"""How long a call that ends its own operation waits while others take all of the engine's contexts."""

_POLL_SECONDS = 0.02
_LEAST_MAC_BYTES = 4
_CHECK_VALUE_BYTES = 3
_DIRECTIONS = {None: Use.ENCRYPT | Use.DECRYPT, "encrypt": Use.ENCRYPT, "decrypt": Use.DECRYPT}
_ContextT = TypeVar("_ContextT", bound=Context)


def key_in(slots: Slots, slot: Slot) -> Key:
    _ = slot.key_type.algorithm
    return (SecretKey if slot.key_type.row.is_secret else Key)(slots, slot)


class SecretKey(Key):
    """It signs with HMAC or CMAC, and an AES key encrypts with GCM. `data` and `aad` are bytes, or a binary file."""

    @property
    def size(self) -> int:
        """In bytes."""
        return self._slot.key_type.secret_size

    @property
    def signs_messages(self) -> bool:
        return True

    def identity(self) -> bytes:
        """16 random bytes that were drawn when the key was made. They are public, and backups keep them."""
        return decode_strings(self._slots.use(self._slot, commands.PUBLIC_KEY).parts, 1)[0]

    def check_value(self) -> bytes:
        """The start of a block of zeros in ECB. That is a use of the key to encrypt."""
        with self._slots.client.counting(), self.cipher("ecb", only="encrypt") as cipher:
            return cipher.encrypt(bytes(cipher._kind.block_size))[:_CHECK_VALUE_BYTES]

    def public_numbers(self) -> numbers.PublicKey:
        raise InputError(f"{self.algorithm} keys are secret, and have no public half", "wrong_key_kind")

    def cipher(
        self, mode: str, iv: Bytes | None = None, *, only: Literal["encrypt", "decrypt"] | None = None
    ) -> Cipher:
        """`mode` is such as `cbc` or `aes-256-cbc`. With `only`, the key need allow only that use, unless in CTR."""
        own = [name for name in CIPHERS if name.startswith(f"{self.algorithm}-")]
        if (name := next((name for name in own if str(mode).lower() in (name, name[-3:])), None)) is None:
            others = f"choose from {', '.join(own)}" if own else "it is for MACs"
            raise InputError(f"the key is {self.algorithm}, and cannot do {mode}: {others}", "wrong_key_kind")
        if only not in _DIRECTIONS:
            raise InputError(f"`only` is 'encrypt', 'decrypt' or None, not {only!r}")
        kind = cipher_named(name)
        use, parameters = _DIRECTIONS[None if kind.is_stream else only], cipher_parameters(kind, iv)
        with self._slots.client.operation():
            return Cipher(self._slots.contexts, self._start(use, parameters), kind)

    def mac(self, hash: str | None = None, *, verifies: bool = False, tag_size: int | None = None) -> Mac:
        """For a message in parts. `hash` is an HMAC key's own unless given, and the tag is whole unless cut."""
        parameters, whole = self._host.plan_mac(self._slot.description, hash)
        size = whole if tag_size is None else as_natural(tag_size, "tag_size")
        if not _LEAST_MAC_BYTES <= size <= whole:
            raise InputError(f"the tag has {_LEAST_MAC_BYTES} to {whole} bytes, not {size}", "unsupported_size")
        with self._slots.client.operation():
            started = self._start(Use.VERIFY if verifies else Use.SIGN, self._with_tag(parameters, size))
            return Mac(self._slots.contexts, started, verifies, size)

    def sign(
        self,
        data: Data,
        hash: str | None = None,
        *,
        pss: bool = False,
        raw: bool = False,
        context: Bytes = b"",
        deterministic: bool = False,
        tag_size: int | None = None,
    ) -> bytes:
        self._refuse_options(pss, raw, context, deterministic)
        with self._slots.client.counting(), when_free(lambda: self.mac(hash, tag_size=tag_size)) as mac:
            for chunk in chunks_of(data):
                mac.update(chunk)
            return mac.finish()

    def sign_many(
        self,
        messages: Iterable[Data],
        hash: str | None = None,
        *,
        pss: bool = False,
        raw: bool = False,
        context: Bytes = b"",
        deterministic: bool = False,
    ) -> list[bytes]:
        self._refuse_options(pss, raw, context, deterministic)
        self._host.plan_mac(self._slot.description, hash)
        with self._slots.client.counting():
            return [self.sign(message, hash) for message in self._each_of(messages)]

    def verify(
        self,
        signature: Bytes,
        data: Data,
        hash: str | None = None,
        *,
        pss: bool = False,
        raw: bool = False,
        context: Bytes = b"",
        tag_size: int | None = None,
    ) -> None:
        """Raises `InvalidSignature` unless the tag is right, and whole or of `tag_size` bytes."""
        self._refuse_options(pss, raw, context, False)
        with self._slots.client.counting(), when_free(lambda: self.mac(hash, verifies=True, tag_size=tag_size)) as mac:
            for chunk in chunks_of(data):
                mac.update(chunk)
            mac.verify(signature)

    def encrypt(
        self,
        data: Data,
        hash: str | None = None,
        *,
        label: Bytes = b"",
        mgf1_hash: str | None = None,
        aad: Data = b"",
    ) -> bytes:
        """AES-GCM, as the nonce that the device draws, the ciphertext and the tag."""
        _refuse_rsas(hash, label, mgf1_hash)
        output = io.BytesIO()
        self.encrypt_stream(data, output.write, aad=aad)
        return output.getvalue()

    def decrypt(
        self,
        data: Data,
        hash: str | None = None,
        *,
        label: Bytes = b"",
        mgf1_hash: str | None = None,
        pkcs1: bool = False,
        aad: Data = b"",
    ) -> bytes:
        """Raises `InvalidCiphertext` unless the tag is right."""
        _refuse_rsas(hash, label, mgf1_hash, pkcs1)
        output = io.BytesIO()
        self.decrypt_stream(data, output.write, aad=aad)
        return output.getvalue()

    def encrypt_stream(self, data: Data, write: Callable[[bytes], object], *, aad: Data = b"") -> None:
        """`encrypt` in flat memory."""
        with self._slots.client.counting(), when_free(lambda: self.gcm_encryptor(aad=aad)) as encryptor:
            write(encryptor.nonce)
            for chunk in chunks_of(data):
                write(encryptor.update(chunk))
            write(b"".join(encryptor.finish()))

    def decrypt_stream(self, data: Data, write: Callable[[bytes], object], *, aad: Data = b"") -> None:
        """`decrypt` in flat memory. `write` is not called unless the tag is right."""
        self._require_aes()
        chunks = chunks_of(data, "the ciphertext")
        if len(first := next(chunks, b"")) < aes.NONCE_BYTES + TAG_BYTES:
            raise too_short()
        nonce, rest = first[: aes.NONCE_BYTES], first[aes.NONCE_BYTES :]
        self._open_gcm(nonce, TAG_BYTES, aad, itertools.chain([rest], chunks), write)

    def gcm_encryptor(self, nonce: Bytes | None = None, *, aad: Data = b"", tag_size: int = TAG_BYTES) -> GcmEncryptor:
        """For data in parts. A `nonce` of the caller's must never repeat, and needs a key that may also decrypt."""
        given = None if nonce is None else as_bytes(nonce, "the nonce")
        parameters = self._gcm_parameters(given, tag_size)
        with self._slots.client.counting():
            with self._slots.client.operation():
                started = self._start(Use.ENCRYPT if given is None else Use.ENCRYPT | Use.DECRYPT, parameters)
                encryptor = GcmEncryptor(self._slots.contexts, started, tag_size)
            encryptor._begin(given, aad, aes.NONCE_BYTES)
        return encryptor

    def gcm_decrypt(self, nonce: Bytes, ciphertext: Data, tag: Bytes, *, aad: Data = b"") -> bytes:
        """`decrypt` for a nonce and a tag of any size that GCM has."""
        output, tag = io.BytesIO(), as_bytes(tag, "the tag")
        sealed = itertools.chain(chunks_of(ciphertext, "the ciphertext"), [tag])
        self._open_gcm(as_bytes(nonce, "the nonce"), len(tag), aad, sealed, output.write)
        return output.getvalue()

    def __repr__(self) -> str:
        return f"<monpro.SecretKey{f' {self.name!r}' if self.name else ''}: {self.algorithm}>"

    def _plan(self, options: Options, *, signs: bool) -> Plan:
        raise InputError(f"{self.algorithm} keys authenticate the message itself: they take no digest")

    def _open_gcm(
        self, nonce: bytes, tag_size: int, aad: Data, sealed: Iterable[bytes], write: Callable[[bytes], object]
    ) -> None:
        parameters = self._gcm_parameters(nonce, tag_size)

        def start() -> GcmDecryptor:
            with self._slots.client.operation():
                return GcmDecryptor(self._slots.contexts, self._start(Use.DECRYPT, parameters), tag_size)

        with self._slots.client.counting(), when_free(start) as decryptor:
            decryptor.run(aad, sealed, write)

    def _require_aes(self) -> None:
        if self._row is not aes.ALGORITHM:
            raise InputError(f"encryption needs an RSA or AES key, and this one is {self.algorithm}", "wrong_key_kind")

    def _gcm_parameters(self, nonce: bytes | None, tag_size: int) -> bytes:
        self._require_aes()
        if nonce is not None and not 1 <= len(nonce) <= aes.MAX_NONCE_BYTES:
            raise InputError(f"a GCM nonce has 1 to {aes.MAX_NONCE_BYTES} bytes, not {len(nonce)}", "unsupported_size")
        if tag_size not in aes.GCM_TAG_SIZES:
            raise InputError(f"a GCM tag has 4, 8 or 12 to 16 bytes, not {tag_size!r}", "unsupported_size")
        return self._with_tag({"mode": CipherMode.GCM, "iv": nonce or b""}, tag_size)

    def _refuse_options(self, pss: bool, raw: bool, context: Bytes, deterministic: bool) -> None:
        options = Options(pss=pss, raw=raw, context=as_bytes(context, "the context"), deterministic=deterministic)
        self._host.refuse_others_options(self._slot.description, options)

    def _with_tag(self, parameters: Fields, tag_size: int) -> bytes:
        return encode_fields(self._row.parameters, parameters | {"tag_size": tag_size})

    def _start(self, use: Use, parameters: bytes) -> Operation:
        """Call it within an operation."""
        fields: Fields = {"use": (use | Use.SECRET).value, "parameters": parameters}
        started = self._slots.use(self._slot, commands.START, **fields, signature=b"", kind=0, parts=b"")
        hiding = commands.UPDATE_BY_CCM if self._row is aes.ALGORITHM else commands.UPDATE_SEALED
        return Operation(self._slots.client, started, hiding if (self._slot.handle or 0) & STORED_HANDLE else None)


def when_free(start: Callable[[], _ContextT]) -> _ContextT:
    deadline = time.monotonic() + WAIT_SECONDS
    while True:
        try:
            return start()
        except DeviceError as error:
            if error.status != "operations_full" or time.monotonic() > deadline:
                raise
        time.sleep(_POLL_SECONDS)


def _refuse_rsas(*options: object) -> None:
    if any(options):
        raise InputError("a hash, a label and PKCS #1 are for RSA keys, and this one is secret")
