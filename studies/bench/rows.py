"""The one table of benchmarks."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial

from monpro.device import Device
from monpro.studies.bench import post_quantum, stored, workloads
from monpro.studies.bench.count import Count
from monpro.studies.methods import cipher


@dataclass(frozen=True)
class Row:
    """`published` are other designs' own figures, in cycles."""

    name: str
    operation: str
    workload: Callable[[Device], Count]
    published: Mapping[str, int] = field(default_factory=dict)
    engine: str = "prime"
    is_slow: bool = True
    """Whether its software, with loading the key, takes more than about ten million cycles."""
    stand_in: tuple[str, int] | None = None
    """Where the product has no software for the row: a method's name, and how many operations that does at once."""
    link: str | None = None
    """`udp` or `uart`, if the row includes that."""
    has_software: bool = True
    """Whether there is either."""
    openssl: Callable[[], float] | None = None
    """Times the same operation in OpenSSL on this computer, and gives how many that does in a second."""
    varies: bool = False
    """Whether it is a mean over requests whose cycles are random."""


ROWS = (
    Row(
        "montmul-256",
        "one Montgomery product, engine only",
        partial(workloads.montgomery_product, 256),
        published={"Savaş": 526},
        is_slow=False,
    ),
    Row(
        "montmul-1024",
        "one Montgomery product, engine only",
        partial(workloads.montgomery_product, 1024),
        published={"Großschädl": 227, "Furukawa": 1_629},
        is_slow=False,
    ),
    Row(
        "rsa-1024-sign",
        "RSA-CRT",
        partial(workloads.rsa_sign, 1024),
        published={"Großschädl, no protection": 102_000, "Furukawa": 825_000},
    ),
    Row(
        "rsa-2048-sign",
        "RSA-CRT",
        partial(workloads.rsa_sign, 2048),
        published={"Furukawa": 4_280_000, "OpenTitan, no CRT": 18_900_000},
    ),
    Row("rsa-3072-sign", "RSA-CRT", partial(workloads.rsa_sign, 3072)),
    Row(
        "rsa-4096-sign",
        "RSA-CRT",
        partial(workloads.rsa_sign, 4096),
        published={"Furukawa": 27_700_000},
    ),
    Row(
        "rsa-2048-verify",
        "e = 65537",
        partial(workloads.rsa_verify, 2048),
        published={"OpenTitan": 132_000},
        is_slow=False,
    ),
    Row(
        "ffdhe2048-derive",
        "256-bit exponent",
        partial(workloads.diffie_hellman, "ffdhe2048", 256),
    ),
    Row(
        "p256-sign",
        "ECDSA, SHA-256",
        partial(workloads.ecdsa_sign, "P-256", "sha256"),
        published={"Cortex-M4 assembly": 375_000, "OpenTitan": 704_000},
        is_slow=False,
    ),
    Row(
        "p256-verify",
        "ECDSA",
        partial(workloads.ecdsa_verify, "P-256", "sha256"),
        published={"OpenTitan": 420_000},
    ),
    Row(
        "p256-derive",
        "ECDH, peer validated",
        partial(workloads.ecdh, "P-256"),
        published={"OpenTitan": 670_000},
    ),
    Row(
        "p384-sign",
        "ECDSA, SHA-384",
        partial(workloads.ecdsa_sign, "P-384", "sha384"),
        published={"Caliptra": 737_000, "OpenTitan": 1_698_000},
    ),
    Row("p521-sign", "ECDSA, SHA-512", partial(workloads.ecdsa_sign, "P-521", "sha512")),
    Row(
        "x25519-derive",
        "RFC 7748",
        workloads.x25519,
        published={"curve25519-verilog, that curve alone": 69_400, "OpenTitan": 114_000},
    ),
    Row("ed25519-sign", "a message of 64 bytes", workloads.ed25519_sign, has_software=False),
    Row(
        "ed25519-verify",
        "a message of 64 bytes",
        workloads.ed25519_verify,
        has_software=False,
    ),
    Row(
        "b163-point-multiply",
        "ladder, engine only",
        partial(workloads.binary_ladder, "B-163"),
        published={"Orlando-Paar (m = 167)": 15_924, "Okada": 72_600},
        engine="binary",
        is_slow=False,
    ),
    Row(
        "b163-derive",
        "ECDH, peer validated",
        partial(workloads.ecdh, "B-163"),
        published={"Hankerson": 1_300_000},
        engine="binary",
    ),
    Row(
        "b571-point-multiply",
        "ladder, engine only",
        partial(workloads.binary_ladder, "B-571"),
        published={"Okada": 1_452_000},
        engine="binary",
    ),
    Row(
        "b571-derive",
        "ECDH, peer validated",
        partial(workloads.ecdh, "B-571"),
        engine="binary",
    ),
    Row(
        "3des-cbc-encrypt",
        "per 8-byte block, over 64 KiB",
        partial(workloads.triple_des, 64 * 1024),
        published={"OpenCores": 48, "Leitold": 108},
        engine="des",
        stand_in=("triple-des-cbc-64", cipher.BLOCKS),
        is_slow=False,
    ),
    Row(
        "aes-128-cbc-encrypt",
        "per 16-byte block, over 64 KiB",
        partial(workloads.aes, 64 * 1024),
        published={"Dandalis, the core alone": 10},
        engine="aes",
        has_software=False,
    ),
    Row(
        "aes-256-gcm-stored",
        "the same, with a stored key and the audit log",
        partial(stored.aes_gcm, 64 * 1024),
        engine="aes",
        has_software=False,
    ),
    Row("p256-sign-stored", "a stored key, logged in, with the audit log", stored.p256_sign),
    Row("ed25519-sign-stored", "the same, for a message of 64 bytes", stored.ed25519_sign, has_software=False),
    Row("rsa-2048-sign-stored", "a stored key, logged in, with the audit log", partial(stored.rsa_sign, 2048)),
    Row(
        "ml-dsa-65-sign",
        f"a stored key and a message of 64 bytes, the mean of {post_quantum.SIGNATURES[65]}",
        partial(post_quantum.sign, 65),
        published={"pqm4": 6_190_000, "Land": 105_000},
        engine="lattice",
        has_software=False,
        openssl=partial(post_quantum.openssl_signing, 65),
        varies=True,
    ),
    Row(
        "ml-dsa-65-verify",
        "a stored public key and a message of 64 bytes",
        partial(post_quantum.verify, 65),
        published={"pqm4": 2_420_000, "Land": 32_000},
        engine="lattice",
        has_software=False,
        openssl=partial(post_quantum.openssl_verifying, 65),
    ),
    Row(
        "ml-dsa-87-sign",
        f"a stored key and a message of 64 bytes, the mean of {post_quantum.SIGNATURES[87]}",
        partial(post_quantum.sign, 87),
        published={"pqm4": 7_950_000, "Adams Bridge": 134_000},
        engine="lattice",
        has_software=False,
        openssl=partial(post_quantum.openssl_signing, 87),
        varies=True,
    ),
    Row(
        "ml-kem-768-decapsulate",
        "a stored key",
        post_quantum.decapsulate,
        published={"pqm4": 708_000, "Xing and Li": 10_049},
        engine="lattice",
        has_software=False,
        openssl=post_quantum.openssl_decapsulating,
    ),
    Row("rsa-2048-load", "loading and checking a private key", partial(workloads.rsa_load, 2048)),
    Row("rsa-4096-load", "loading and checking a private key", partial(workloads.rsa_load, 4096)),
    Row(
        "p256-load", "loading a private key, with its public point", partial(workloads.ec_load, "P-256"), is_slow=False
    ),
)

WIDE_ROWS = tuple(row for row in ROWS if row.name in ("rsa-2048-sign", "rsa-4096-sign"))
"""What the wide configuration is for."""
