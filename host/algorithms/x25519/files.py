"""X25519's keys in the forms of RFC 8410 and RFC 8037."""

from monpro.algorithms.x25519 import X25519Private, X25519Public
from monpro.keyfile.raw import RawKeyFiles
from monpro.spec.algorithms.x25519 import KEY_BYTES

FILES = RawKeyFiles("X25519", "curve25519", "1.3.101.110", KEY_BYTES, X25519Public, X25519Private)
