"""What a key file may cost to read. Each limit lies above real files, and is checked before the work starts."""

from monpro.errors import InputError

MAX_FILE_BYTES = 1 << 20
MAX_WRAPPINGS = 4
MAX_DEPTH = 32
MAX_ASN1_VALUES = 100_000
MAX_OID_BYTES = 128
MAX_OPENSSH_KEY_BYTES = 64 << 10

MAX_PASSPHRASE_BYTES = 64 << 10
MAX_SALT_BYTES = 1024
MAX_PBKDF2_ITERATIONS = 10_000_000
# PBKDF1, and the derivation of PKCS #12's ciphers and MAC.
MAX_OLD_ITERATIONS = 2_000_000
MAX_BCRYPT_ROUNDS = 4096
MAX_SCRYPT_BYTES = 256 << 20
MAX_SCRYPT_WIDTH = 1024
# The encrypted parts of a PKCS #12 bundle may together cost as much as one derivation at its limit.
MAX_BUNDLE_PARTS = 64

TOO_DEEP = f"the key file is nested too deeply: the limit is {MAX_DEPTH} levels"


def check_count(count: int, limit: int, what: str) -> None:
    if not 1 <= count <= limit:
        raise InputError(f"the key's {what} is not between 1 and the limit of {limit:,}")
