"""Writes the published answers that `library/answers.c` checks, as C."""

import hashlib
import re
import tomllib

from monpro.toolchain.cache import package_folder
from tests import lattice_vectors
from tests.system import vectors

RSA_PARTS = {
    "n": "Modulus",
    "e": "Public exponent",
    "d": "Exponent",
    "p": "Prime 1",
    "q": "Prime 2",
    "dp": "Prime exponent 1",
    "dq": "Prime exponent 2",
    "qinv": "Coefficient",
}
SHA1 = {"hash": "MONPRO_HASH_SHA1", "mask_hash": "MONPRO_HASH_SHA1"}


def symbol(*words):
    return re.sub(r"\W", "_", "_".join(("monpro", *words))).upper()


def literal(value):
    if not isinstance(value, bytes):
        return str(value)
    return '{"' + "".join(f"\\x{byte:02x}" for byte in value) + f'", {len(value)}}}'


def row(check, algorithm, parts, parameters, given, answer, domain=None, more=b""):
    def union(members):
        inner = ", ".join(f".{name} = {literal(value)}" for name, value in members.items())
        return f"{{.{algorithm} = {{{inner}}}}}" if members else "{}"

    code = symbol(algorithm, domain) if domain else 0
    name = f'"{algorithm} {domain or ""}"'
    members = (name, check, symbol(algorithm), code, union(parts), union(parameters), given, answer, more)
    return f"{{{', '.join(map(literal, members))}}}"


def known(algorithm, table):
    """The self-test's, which name their RFC or NIST's file."""
    cases = tomllib.loads((package_folder("algorithms") / algorithm / "known_answers.toml").read_text())[table]
    names = ("curve", "hash")
    return [{name: text if name in names else bytes.fromhex(text) for name, text in case.items()} for case in cases]


def rsa_rows():
    def first(path, last):
        case = vectors.pkcs1(f"RSA/{path}", last)[0]
        return case, {part: case[name] for part, name in RSA_PARTS.items()}

    case, key = first("pkcs1v15sign-vectors.txt", "Signature")
    digest = hashlib.sha1(case["Message to be signed"]).digest()
    yield row("SIGNS", "rsa", key, {"scheme": "MONPRO_RSA_SCHEME_PKCS1", **SHA1}, digest, case["Signature"])
    case, key = first("pkcs-1v2-1d2-vec/pss-vect.txt", "Signature")
    digest, pss = hashlib.sha1(case["Message to be signed"]).digest(), {"scheme": "MONPRO_RSA_SCHEME_PSS", **SHA1}
    yield row("VERIFIES", "rsa", key, pss | {"salt_size": 20}, digest, case["Signature"])
    case, key = first("pkcs-1v2-1d2-vec/oaep-vect.txt", "Encryption")
    oaep = {"scheme": "MONPRO_RSA_SCHEME_OAEP", **SHA1, "label_digest": hashlib.sha1().digest()}
    yield row("DECRYPTS", "rsa", key, oaep, case["Encryption"], case["Message"])


def curve_rows():
    for case in known("ec", "ecdsa"):
        if case["curve"] in ("P-256", "B-163"):
            digest, parameters = hashlib.new(case["hash"], b"sample").digest(), {"hash": symbol("hash", case["hash"])}
            yield row("SIGNS", "ec", {"scalar": case["scalar"]}, parameters, digest, case["signature"], case["curve"])
    case = known("ec", "ecdh")[0]
    yield row("DERIVES", "ec", {"scalar": case["scalar"]}, {}, case["peer"], case["secret"], case["curve"])
    for case in known("x25519", "x25519"):
        yield row("DERIVES", "x25519", {"scalar": case["scalar"]}, {}, case["peer"], case["secret"])
    lines = vectors.text("Ed25519/sign.input").splitlines()
    for check, size in (("SIGNS", 2), ("SIGNS_IN_PIECES", 300)):
        pair, _, message, signed = map(bytes.fromhex, lines[size].split(":")[:4])
        yield row(check, "ed25519", {"seed": pair[:32]}, {}, message, signed[:64])


def group_rows():
    """The prime is RFC 3526's, and the answer that of Python's integers."""
    prime = int(vectors.nist("DH/rfc3526.txt", "G")[0]["P"], 16)
    exponent, peer = 3**161, pow(2, 5**300, prime)
    secret = pow(peer, exponent, prime).to_bytes(192)
    yield row("DERIVES", "dh", {"exponent": exponent.to_bytes(32)}, {}, peer.to_bytes(192), secret, "modp_1536")


def cipher_rows():
    for algorithm, table in (("aes", "aes-128-cbc"), ("des3", "3des-cbc")):
        case = known(algorithm, table)[0]
        parameters = {"mode": "MONPRO_CIPHER_CBC", "iv": case["iv"]}
        yield row("ENCIPHERS", algorithm, {"key": case["key"]}, parameters, case["plaintext"], case["ciphertext"])


def tag_rows():
    (case,) = known("aes", "aes-128-cmac")
    parameters = {"mode": "MONPRO_CIPHER_CMAC", "tag_size": 16}
    yield row("TAGS", "aes", {"key": case["key"]}, parameters, case["message"], case["tag"])
    (case,) = known("hmac", "hmac-sha512")
    parameters = {"hash": "MONPRO_HASH_SHA512", "tag_size": 64}
    yield row("TAGS", "hmac", {"key": case["key"]}, parameters, case["message"], case["tag"], "sha512")
    (case,) = known("aes", "aes-256-gcm")
    parameters = {"mode": "MONPRO_CIPHER_GCM", "iv": case["nonce"], "tag_size": 16}
    yield row("SEALS", "aes", {"key": case["key"]}, parameters, case["plaintext"], case["ciphertext"], more=case["aad"])


def lattice_rows():
    """The largest sets, which need the most working memory."""
    case = lattice_vectors.ml_dsa(87)[0]
    parameters = {"deterministic": 1, "context": case.ctx}
    yield row("SIGNS", "ml_dsa", {"seed": case.xi}, parameters, case.msg, case.signature, "87")
    case = lattice_vectors.ml_kem(1024)[0]
    yield row("DECAPSULATES", "ml_kem", {"seed": case.d + case.z}, {}, case.ct, case.ss, "1024")


def rows():
    return [*rsa_rows(), *curve_rows(), *group_rows(), *cipher_rows(), *tag_rows(), *lattice_rows()]


def header():
    return "static const struct vector vectors[] = {\n" + "".join(f"    {each},\n" for each in rows()) + "};\n"
