"""Strings that both the device and its hosts put into logins and proofs. Each becomes WIRE_NAME in C."""

PAKE_CONTEXT = b"MonPro login"
# The points M and N of RFC 9383, section 4, for P-256.
PAKE_M = bytes.fromhex(
    "04886e2f97ace46e55ba9dd7242579f2993b64e16ef3dcab95afd497333d8fa12f"
    "5ff355163e43ce224e0b0e65ff02ac8e5c7be09419c785e0ca547d55a12e2d20"
)
PAKE_N = bytes.fromhex(
    "04d8bbd6c639c62937b04d997f38c3770719c629d7014d49a24b4f98baa1292b49"
    "07d60aa6bfade45008a636337f5168c64d9bd36034808cd564490b1e656edbe7"
)
PAKE_W0 = b"w0"
PAKE_W1 = b"w1"
TO_DEVICE = b"to the device"
TO_HOST = b"to the host"

# What the device signs starts with one of these, each of 20 bytes. The number is that format's version.
STATEMENT_TITLE = b"MonPro statement 1\n\0"
LOG_KEY_TITLE = b"MonPro log key 1\n\0\0\0"
LOG_TITLE = b"MonPro log export 1\n"
POINT_INFO = bytes.fromhex("3059301306072a8648ce3d020106082a8648ce3d030107034200")
"""What comes before a point of P-256 in a SubjectPublicKeyInfo."""

TEXTS = {name: value for name, value in globals().items() if isinstance(value, bytes)}
