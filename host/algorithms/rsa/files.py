"""RSA's keys in PKCS #1, PKCS #8 and JSON Web Keys."""

from asn1crypto import algos

from monpro.algorithms.rsa import PssOnly, RsaPrivate, RsaPublic, primes
from monpro.errors import InputError
from monpro.keyfile import ber
from monpro.keyfile.forms import PARAMETERS_ONLY, KeyFiles
from monpro.keyfile.names import find_hash
from monpro.keyfile.web_key import WebKey
from monpro.spec.domains import GROUPS

_RSA, _RSA_X500, _RSA_PSS = "1.2.840.113549.1.1.1", "2.5.8.1.1", "1.2.840.113549.1.1.10"
_CRT_MEMBERS = ("p", "q", "dp", "dq", "qi")
_MORE_PRIMES = "RSA keys with more than two primes are not supported"


class _RsaFiles(KeyFiles):
    title = "RSA"
    oids = (_RSA, _RSA_X500, _RSA_PSS)
    ssh_kinds = ("plain RSA",)
    web_key_type, web_kinds = "RSA", ("RSA",)

    def read_public(self, identifier: bytes, content: bytes) -> RsaPublic:
        return _public(content, _pss(identifier))

    def read_private(self, identifier: bytes, content: bytes, stated_public: bytes) -> RsaPrivate:
        return _private(content, _pss(identifier))

    def read_own_public(self, der: bytes, shape: str) -> RsaPublic | None:
        return _public(der, None) if shape in ("ii", "iii") else None

    def read_own_private(self, der: bytes, shape: str) -> RsaPrivate | None:
        return _private(der, None) if shape.startswith("i" * 9) else None

    def read_web_key(self, key: WebKey) -> RsaPublic | RsaPrivate:
        n, e = key.integer("n"), key.integer("e")
        if "d" not in key:
            return RsaPublic(n, e)
        if "oth" in key:
            raise InputError(_MORE_PRIMES)
        d = key.integer("d")
        if all(name in key for name in _CRT_MEMBERS):
            p, q, dp, dq, qinv = map(key.integer, _CRT_MEMBERS)
            return RsaPrivate(n, e, d, p, q, dp, dq, qinv)
        return primes.complete(n, e, d, (key.integer("p"), key.integer("q")) if "p" in key else None)

    def identifier(self, key: RsaPublic) -> bytes:
        if key.pss is None or key.pss.hash is None:
            return ber.sequence(_RSA_PSS) if key.pss else ber.sequence(_RSA, ber.NULL)
        parameters = {
            "hash_algorithm": {"algorithm": key.pss.hash},
            "mask_gen_algorithm": {"algorithm": "mgf1", "parameters": {"algorithm": key.pss.mask_hash}},
            "salt_length": key.pss.salt_size,
        }
        return ber.sequence(_RSA_PSS, algos.RSASSAPSSParams(parameters).dump())

    def public_content(self, key: RsaPublic) -> bytes:
        return ber.sequence(key.n, key.e)

    def private_content(self, key: RsaPrivate) -> bytes:
        return ber.sequence(0, key.n, key.e, key.d, key.p, key.q, key.dp, key.dq, key.qinv)

    def unrestricted(self, key: RsaPublic) -> RsaPublic:
        return RsaPublic(key.n, key.e)


FILES = _RsaFiles()


def _public(der: bytes, pss: PssOnly | None) -> RsaPublic:
    n, e, *rest = map(ber.unsigned, ber.members(der))
    # Diffie-Hellman and DSA parameters are a short list of integers too.
    if rest or any(n == group.prime for group in GROUPS):
        raise InputError(PARAMETERS_ONLY)
    return RsaPublic(n, e, pss)


def _private(der: bytes, pss: PssOnly | None) -> RsaPrivate:
    if len(ber.split(der)) > 9:
        raise InputError(_MORE_PRIMES)
    _version, n, e, d, p, q, dp, dq, qinv = map(ber.unsigned, ber.members(der))
    return RsaPrivate(n, e, d, p, q, dp, dq, qinv, pss)


def _pss(identifier: bytes) -> PssOnly | None:
    oid, parameters = ber.algorithm(identifier)
    if oid != _RSA_PSS:
        return None
    if not parameters.startswith(ber.SEQUENCE):
        return PssOnly()
    limits = algos.RSASSAPSSParams.load(parameters).native
    return PssOnly(
        find_hash(limits["hash_algorithm"]["algorithm"]),
        find_hash(limits["mask_gen_algorithm"]["parameters"]["algorithm"]),
        limits["salt_length"],
    )
