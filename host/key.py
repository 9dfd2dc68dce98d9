"""A key on the device."""

from collections.abc import Iterable
from functools import cache
from itertools import groupby
from operator import is_, itemgetter
from typing import TYPE_CHECKING, Any, Self

from monpro import long_messages
from monpro.algorithms import algorithm_of
from monpro.algorithms.base import Options, Plan, digest_size
from monpro.arguments import Bytes, Data, as_bytes, digest_of
from monpro.errors import InputError
from monpro.gcm import chunks_of
from monpro.key_fields import KeyType, type_to_unwrap
from monpro.keyfile import numbers
from monpro.link.message import decode_strings, encode_fields, error_named
from monpro.signing import sign_each
from monpro.slots import Slot, Slots
from monpro.spec import commands
from monpro.spec.algorithm import Use
from monpro.store.listings import NewKey
from monpro.store.store import Store

if TYPE_CHECKING:
    from cryptography.hazmat.primitives.asymmetric.types import PrivateKeyTypes


class Key:
    """Comes from a `Device`, and lasts until it is closed or dropped, or the device is. A named key stays there.

    `hash` is SHA-256 unless an RSA-PSS key names its own. `data` is bytes, or a binary file that is read in pieces.
    A key that `signs_messages` takes no hash and no digest. `context` is ML-DSA's, of up to 255 bytes.
    """

    def __init__(self, slots: Slots, slot: Slot) -> None:
        self._slots = slots
        self._slot = slot
        self._algorithm = slot.key_type.algorithm
        self._row, self._host = slot.key_type.row, slot.key_type.host
        self._last_signing: tuple[tuple[Any, ...], tuple[Plan, str, bytes]] | None = None

    @property
    def algorithm(self) -> str:
        """Such as `rsa-2048`, `P-256` or `ffdhe2048`."""
        return self._algorithm

    @property
    def is_private(self) -> bool:
        return self._slot.is_private

    @property
    def is_secret(self) -> bool:
        """Whether it is a `SecretKey`."""
        return self._row.is_secret

    @property
    def name(self) -> str | None:
        return self._slot.name

    @property
    def default_hash(self) -> str:
        """The hash that is used where none is given."""
        return self._digest_hash(self._plan(Options(), signs=False))

    @property
    def signs_messages(self) -> bool:
        """Whether it signs a message itself, and takes no hash and no digest."""
        return self._host.signs_messages

    @property
    def is_stored(self) -> bool:
        """Whether it is in the key store, and so outlasts the power."""
        return self._slot.is_stored

    def sign(
        self,
        data: Data,
        hash: str | None = None,
        *,
        pss: bool = False,
        raw: bool = False,
        context: Bytes = b"",
        deterministic: bool = False,
    ) -> bytes:
        """RSA is PKCS #1 v1.5, or with `pss` PSS. ECDSA is DER, or with `raw` fixed-width r and s.

        ML-DSA is hedged, unless the key is not stored and the call is `deterministic`.
        """
        return self.sign_many([data], hash, pss=pss, raw=raw, context=context, deterministic=deterministic)[0]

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
        """What `sign` gives for each message, in order. The device works on one while the next are on their way."""
        options = Options(hash, pss, raw, context=as_bytes(context, "the context"), deterministic=deterministic)
        plan = self._plan(options, signs=True)
        messages = self._each_of(messages)
        if plan.hash:
            return self._sign(plan, (digest_of(message, plan.hash) for message in messages))
        signatures: list[bytes] = []
        short: list[bytes] = []
        with self._slots.client.counting():
            if plan.condense:
                public = cache(self.public_numbers)
                condensed = [plan.condense(public, chunks_of(message)) for message in messages]
                for own_plan, alike in groupby(condensed, itemgetter(0)):
                    signatures += self._sign(own_plan, map(itemgetter(1), alike))
                return signatures
            for message in map(long_messages.read_message, messages):
                if isinstance(message, bytes):
                    short.append(message)
                    continue
                signatures += self._sign(plan, short)
                short = []
                signatures.append(long_messages.run(self._slots, self._slot, Use.SIGN, message, self._encode(plan)))
            return signatures + self._sign(plan, short)

    def verify(
        self,
        signature: Bytes,
        data: Data,
        hash: str | None = None,
        *,
        pss: bool = False,
        raw: bool = False,
        context: Bytes = b"",
    ) -> None:
        """Raises `InvalidSignature` unless the signature is right. PSS takes any salt length."""
        plan = self._plan(Options(hash, pss, raw, context=as_bytes(context, "the context")), signs=False)
        if plan.condense:
            with self._slots.client.counting():
                plan, condensed = plan.condense(self.public_numbers, chunks_of(data))
                self._verify(plan, signature, condensed)
        else:
            self._verify(plan, signature, digest_of(data, plan.hash) if plan.hash else long_messages.read_message(data))

    def sign_digest(
        self,
        digest: Bytes,
        hash: str | None = None,
        *,
        pss: bool = False,
        raw: bool = False,
        salt_size: int | None = None,
        mgf1_hash: str | None = None,
    ) -> bytes:
        """Signs a digest made elsewhere with `hash`. PSS's salt is by default as long as the digest."""
        plan, name, parameters = self._digest_signing(hash, pss, raw, salt_size, mgf1_hash)
        reply = self._slots.use(self._slot, commands.SIGN, parameters=parameters, input=_checked(digest, name))
        return plan.outward(reply.signature)

    def sign_digests(
        self,
        digests: Iterable[Bytes],
        hash: str | None = None,
        *,
        pss: bool = False,
        raw: bool = False,
        salt_size: int | None = None,
        mgf1_hash: str | None = None,
    ) -> list[bytes]:
        """`sign_digest` for each, overlapped as in `sign_many`."""
        plan, name, _ = self._digest_signing(hash, pss, raw, salt_size, mgf1_hash)
        return self._sign(plan, (_checked(digest, name) for digest in digests))

    def verify_digest(
        self,
        signature: Bytes,
        digest: Bytes,
        hash: str | None = None,
        *,
        pss: bool = False,
        raw: bool = False,
        salt_size: int | None = None,
        mgf1_hash: str | None = None,
    ) -> None:
        plan = self._plan(Options(hash, pss, raw, salt_size, mgf1_hash), signs=False)
        self._verify(plan, signature, _checked(digest, self._digest_hash(plan)))

    def sign_digest_info(self, info: Bytes) -> bytes:
        """RSA PKCS #1 v1.5 of a DigestInfo made elsewhere, with any hash. The device pads it, and does not read it."""
        return self._sign(self._plan(Options(is_digest_info=True), signs=True), [as_bytes(info, "the DigestInfo")])[0]

    def verify_digest_info(self, signature: Bytes, info: Bytes) -> None:
        self._verify(self._plan(Options(is_digest_info=True), signs=False), signature, as_bytes(info, "the DigestInfo"))

    def encrypt(
        self, data: Bytes, hash: str | None = None, *, label: Bytes = b"", mgf1_hash: str | None = None
    ) -> bytes:
        """RSA-OAEP, with MGF1 over the same hash unless `mgf1_hash` names another."""
        parameters = self._encryption(Options(hash, mgf1_hash=mgf1_hash, label=as_bytes(label, "the label")))
        message = as_bytes(data, "the message")
        if len(message) > self._row.input_bytes:
            raise error_named("message_too_long")
        return self._slots.use(self._slot, commands.ENCRYPT, parameters=parameters, input=message).ciphertext

    def decrypt(
        self,
        data: Bytes,
        hash: str | None = None,
        *,
        label: Bytes = b"",
        mgf1_hash: str | None = None,
        pkcs1: bool = False,
    ) -> bytes:
        """RSA-OAEP raises the same `InvalidCiphertext` whatever is wrong with `data`.

        With `pkcs1` it is PKCS #1 v1.5, and a wrong padding gives a substitute: bytes that look random, and depend
        only on the key and `data`. That raises `InvalidCiphertext` only for a wrong length, or a number not below n.
        """
        ciphertext = _or_empty(as_bytes(data, "the ciphertext"), self._row.input_bytes)
        options = Options(hash, mgf1_hash=mgf1_hash, label=as_bytes(label, "the label"), pkcs1=pkcs1)
        reply = self._slots.use(self._slot, commands.DECRYPT, parameters=self._encryption(options), input=ciphertext)
        if not reply.valid:
            raise error_named("invalid_ciphertext")
        return reply.padded[: reply.size]

    def exchange(self, peer: object, *, curve: str | None = None) -> bytes:
        """The secret shared with `peer`, a `Key` or anything that `load_key` takes, padded to the field's length."""
        from monpro.keyfile.read import parse_key

        if Use.DERIVE not in self._row.uses:
            raise InputError(f"an {self._row.title} key cannot agree a secret")
        if self._host.encapsulated_size(self._slot.description):
            raise InputError(f"an {self._row.title} key takes no peer: use encapsulate and decapsulate")
        parsed = parse_key(peer.public_numbers() if isinstance(peer, Key) else peer, curve=curve)
        if (peer_type := KeyType.of(parsed)) != self._slot.key_type:
            raise InputError(f"the peer's key is {peer_type.algorithm}, but this key is {self.algorithm}")
        parameters = encode_fields(self._row.parameters, {field.name: 0 for field in self._row.parameters})
        with self._slots.client.operation():
            (value,) = algorithm_of(parsed).parts_of(self._public_half(parsed))
            return self._slots.use(self._slot, commands.DERIVE, parameters=parameters, input=value).secret

    def encapsulate(self) -> tuple[bytes, bytes]:
        """A new secret of 32 bytes, and its ciphertext for this ML-KEM key."""
        size = self._encapsulated_size()
        both = self._slots.use(self._slot, commands.ENCRYPT, parameters=b"", input=b"").ciphertext
        return both[:-size], both[-size:]

    def decapsulate(self, ciphertext: Bytes) -> bytes:
        """Only a wrong length is an error. An altered ciphertext gives a secret that nobody else knows."""
        size, ciphertext = self._encapsulated_size(), as_bytes(ciphertext, "the ciphertext")
        if len(ciphertext) != size:
            raise InputError(f"an {self.algorithm} ciphertext has {size} bytes, not {len(ciphertext)}", "out_of_range")
        return self._slots.use(self._slot, commands.DECAPSULATE, parameters=b"", input=ciphertext).secret

    def wrap(
        self,
        target: "Key",
        *,
        method: str | None = None,
        hash: str | None = None,
        mgf1_hash: str | None = None,
        label: Bytes = b"",
        aes_bits: int = 256,
    ) -> bytes:
        """Encrypts an exportable key under this AES or RSA key: a secret key's bytes, or a private key's PKCS #8.

        Under AES, `method` is `kwp` (RFC 5649) or `kw` (RFC 3394). Under RSA it is `rsa-aes`, with a new key of
        `aes_bits`, or for a secret key `oaep`. The first of each is the default.
        """
        from monpro import wrapping

        options = Options(hash, mgf1_hash=mgf1_hash, label=as_bytes(label, "the label"))
        return wrapping.wrap(wrapping.Under(self, method, options), target, aes_bits)

    def unwrap(
        self,
        wrapped: Bytes,
        algorithm: str,
        *,
        method: str | None = None,
        hash: str | None = None,
        mgf1_hash: str | None = None,
        label: Bytes = b"",
        size: int | None = None,
        name: str | None = None,
        allow: Iterable[str] | None = None,
        backup: bool = True,
        volatile: bool = False,
        exportable: bool = False,
        deterministic: bool = False,
    ) -> "Key":
        """Loads what `wrap` gave, as `Device.load_key` would. It must be of that `algorithm`, and `size` if given.

        `algorithm` may also be a family: `rsa`, `ec`, `dh` or `aes`. A cut or altered key raises `InvalidCiphertext`.
        """
        from monpro import wrapping

        options = Options(hash, mgf1_hash=mgf1_hash, label=as_bytes(label, "the label"))
        under, new = (
            wrapping.Under(self, method, options),
            NewKey(name, allow, backup, volatile, exportable, deterministic),
        )
        return wrapping.unwrap(under, as_bytes(wrapped, "the wrapped key"), type_to_unwrap(algorithm, size), new)

    def public_key(self, format: str = "pem") -> bytes:
        """The public half: `pem` or `der` as `openssl pkey -pubout` writes it, an `ssh` line, or a `jwk`."""
        from monpro.keyfile.write import write_public

        return write_public(self.public_numbers(), format)

    def public_numbers(self) -> numbers.PublicKey:
        parts = decode_strings(self._slots.use(self._slot, commands.PUBLIC_KEY).parts, len(self._row.public))
        return self._host.public_from(self._slot.description, parts)

    def certificate(self, format: str = "pem") -> bytes:
        """The certificate or chain that is kept beside a stored key, in `pem`. With `ssh`, its OpenSSH certificates."""
        from monpro.keyfile.certificates import certificate_pem
        from monpro.ssh_agent.certificates import lines_of

        store, name = Store(self._slots.client), self._stored_name()
        if format not in ("pem", "ssh"):
            raise InputError(f"a certificate is written as pem or ssh, not {format!r}")
        text = lines_of(store, name) if format == "ssh" else b"".join(map(certificate_pem, store.certificates(name)))
        if not text:
            raise InputError(f"the key has no {'OpenSSH ' * (format == 'ssh')}certificate")
        return text

    def set_certificate(self, source: Bytes) -> None:
        """Keeps a file's certificate or chain beside a stored key, in place of the old one.

        OpenSSH certificates replace only their like, so a key can have both kinds.
        """
        from monpro.certified import Certificates

        name = self._stored_name()
        Certificates.read(source).required_of(self).keep(Store(self._slots.client), name)

    def as_cryptography(self) -> "PrivateKeyTypes":
        """This key as a private key of `cryptography`, whose work the device does."""
        if not self.is_private:
            raise InputError(
                "only a private key stands in for a `cryptography` key; for a public one, load `public_key()`"
            )
        if (adapt := self._host.part("adapter", "adapt")) is None:
            raise InputError(f"a {self.algorithm} key cannot stand in for a `cryptography` key")
        adapted: PrivateKeyTypes = adapt(self, self.public_numbers())
        return adapted

    def close(self) -> None:
        """Erases the key's slot, unless the key has a name. Closing twice is harmless."""
        self._slots.close(self._slot)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        name = f" {self.name!r}" if self.name else ""
        return f"<monpro.Key{name}: {'private' if self.is_private else 'public'} {self.algorithm}>"

    def _handle(self) -> int:
        """For use within the same operation."""
        self._slots.use(self._slot, commands.PUBLIC_KEY)
        return self._slot.handle or 0

    @staticmethod
    def _each_of(messages: Iterable[Data]) -> Iterable[Data]:
        if isinstance(messages, Bytes | str) or hasattr(messages, "read") or not isinstance(messages, Iterable):
            raise InputError(f"sign_many takes a list of messages, not {type(messages).__name__}")
        return messages

    def _stored_name(self) -> str:
        if not (self.is_stored and self.name):
            raise InputError("only a key in the store has a certificate; `monpro init` makes the store")
        return self._slots.stored_name(self._slot)

    def _own_first(self, chain: list[bytes]) -> list[bytes]:
        """Empty if none of the certificates is this key's."""
        own = next(filter(self._is_certified_by, chain), None)
        return [] if own is None else sorted(chain, key=own.__ne__)

    def _is_certified_by(self, certificate: bytes) -> bool:
        """The device reads the certificate's key, whose point may be compressed."""
        from monpro.keyfile.read import parse_key

        try:
            other = Key(self._slots, self._slots.load(parse_key(certificate)))
        except InputError:
            return False
        with other:
            own, theirs = (self._slots.use(key._slot, commands.PUBLIC_KEY) for key in (self, other))
            return own == theirs and other.algorithm == self.algorithm

    def _plan(self, options: Options, *, signs: bool) -> Plan:
        plan = self._host.plan_signature(self._slot.description, options, signs=signs)
        if signs and not self.is_private:
            raise InputError("signing needs a private key, and this one is public")
        if options.deterministic and self.is_stored:
            raise InputError("a stored key always hedges its signatures", "forbidden")
        if self.signs_messages and options.hash is not None:
            self._digest_hash(plan)
        return plan

    def _digest_signing(self, *choices: Any) -> tuple[Plan, str, bytes]:
        """The plan, its hash and its encoded parameters. A signer mostly repeats its choices."""
        last = self._last_signing
        if last is None or not all(map(is_, choices, last[0])):
            plan = self._plan(Options(*choices), signs=True)
            last = self._last_signing = choices, (plan, self._digest_hash(plan), self._encode(plan))
        return last[1]

    def _encapsulated_size(self) -> int:
        if size := self._host.encapsulated_size(self._slot.description):
            return size
        raise InputError(f"encapsulation needs an ML-KEM key, and this one is {self.algorithm}", "wrong_key_kind")

    def _digest_hash(self, plan: Plan) -> str:
        if plan.hash is None:
            raise InputError(f"{self._row.title} signs the message itself: it takes no hash and no digest")
        return plan.hash

    def _encode(self, plan: Plan) -> bytes:
        return encode_fields(self._row.parameters, plan.parameters)

    def _encryption(self, options: Options) -> bytes:
        return encode_fields(self._row.parameters, self._host.plan_encryption(self._slot.description, options))

    def _sign(self, plan: Plan, inputs: Iterable[bytes]) -> list[bytes]:
        return list(map(plan.outward, sign_each(self._slots, self._slot, self._encode(plan), inputs)))

    def _verify(self, plan: Plan, signature: Bytes, signed: bytes | long_messages.LongMessage) -> None:
        parameters = self._encode(plan)
        signature = _or_empty(plan.inward(as_bytes(signature, "the signature")), self._row.signature_bytes)
        if isinstance(signed, bytes):
            self._slots.use(self._slot, commands.VERIFY, parameters=parameters, input=signed, signature=signature)
        else:
            long_messages.run(self._slots, self._slot, Use.VERIFY, signed, parameters, signature)

    def _public_half(self, key: numbers.ParsedKey) -> numbers.PublicKey:
        if isinstance(key, numbers.PublicKey):
            return key
        with Key(self._slots, self._slots.load(key)) as loaded:
            return loaded.public_numbers()


def _checked(digest: Bytes, hash_name: str) -> bytes:
    digest = as_bytes(digest, "the digest")
    if len(digest) != (size := digest_size(hash_name)):
        raise InputError(f"a {hash_name} digest has {size} bytes, not {len(digest)}")
    return digest


def _or_empty(value: bytes, limit: int) -> bytes:
    """What cannot be sent goes as no bytes, so that the verdict is always the device's."""
    return value if len(value) <= limit else b""
