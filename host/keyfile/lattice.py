"""Keys of ML-DSA and ML-KEM in X.509 and PKCS #8, where a private key is its seed, its expanded form, or both."""

from collections.abc import Mapping

from asn1crypto import core

from monpro.algorithms.lattice import LatticeAlgorithm, LatticePrivate, LatticePublic
from monpro.errors import InputError
from monpro.keyfile import ber
from monpro.keyfile.forms import KeyFiles

_SEED_TAGS = b"\x80\xa0"


class LatticeKeyFiles(KeyFiles):
    """The mappings are by parameter set."""

    def __init__(
        self,
        algorithm: LatticeAlgorithm,
        oids: Mapping[int, str],
        seed_size: int,
        public_sizes: Mapping[int, int],
        expanded_sizes: Mapping[int, int],
    ) -> None:
        self.title, self.oids = algorithm.row.title, tuple(oids.values())
        self._public, self._private = algorithm.classes
        self._oids, self._seed_size = oids, seed_size
        self._public_sizes, self._expanded_sizes = public_sizes, expanded_sizes

    def public(self, name: int, encoded: bytes) -> LatticePublic:
        self._require_size(name, "public key", encoded, self._public_sizes[name])
        return self._public(name, encoded)

    def private(self, name: int, seed: bytes | None, expanded: bytes | None, public: bytes = b"") -> LatticePrivate:
        if seed is not None:
            self._require_size(name, "seed", seed, self._seed_size)
        if expanded is not None:
            self._require_size(name, "expanded key", expanded, self._expanded_sizes[name])
        return self._private(name, seed or b"", expanded or b"", public and self.public(name, public).encoded)

    def read_public(self, identifier: bytes, content: bytes) -> LatticePublic:
        return self.public(self._set_of(identifier), content)

    def read_private(self, identifier: bytes, content: bytes, stated_public: bytes) -> LatticePrivate:
        """Also reads what programs wrote before the forms were settled, as OpenSSL does. Their sizes tell them."""
        name = self._set_of(identifier)
        expanded_size = self._expanded_sizes[name]
        if len(content) not in (self._seed_size, expanded_size):
            if content.startswith(ber.SEQUENCE):
                seed, expanded = map(ber.octets, ber.split(content))
                return self.private(name, seed, expanded, stated_public)
            if content[0] in _SEED_TAGS:
                return self.private(name, ber.octets(content, implicit=True), None, stated_public)
            content = ber.octets(content)
        if len(content) == self._seed_size:
            return self.private(name, content, None, stated_public)
        if len(content) == expanded_size + self._public_sizes[name] and not stated_public:
            content, stated_public = content[:expanded_size], content[expanded_size:]
        return self.private(name, None, content, stated_public)

    def identifier(self, key: LatticePublic) -> bytes:
        return ber.sequence(self._oids[key.parameter_set])

    def public_content(self, key: LatticePublic) -> bytes:
        return key.encoded

    def private_content(self, key: LatticePrivate) -> bytes:
        seed, expanded = core.OctetString(key.seed), bytes(core.OctetString(key.expanded).dump())
        if not key.expanded:
            return bytes(seed.retag({"implicit": 0}).dump())
        return ber.sequence(seed.dump(), expanded) if key.seed else expanded

    def _set_of(self, identifier: bytes) -> int:
        oid, parameters = ber.algorithm(identifier)
        if parameters:
            raise InputError(f"an {self.title} key's algorithm takes no parameters, and this one has some")
        return next(name for name, known in self._oids.items() if known == oid)

    def _require_size(self, name: int, what: str, value: bytes, size: int) -> None:
        if len(value) != size:
            raise InputError(f"an {self.title}-{name} {what} has {size} bytes, not {len(value)}")
