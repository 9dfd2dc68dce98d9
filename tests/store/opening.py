"""What someone can open who holds some secrets and some files. It follows docs/store-format.md alone."""

import functools
import hashlib
import hmac
import itertools
import struct
from contextlib import suppress

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.asymmetric import ec, x25519
from cryptography.hazmat.primitives.ciphers.aead import ChaCha20Poly1305

from tests.store.flash_file import CERTIFICATES, CHARTER, KEYS, USERS, name_in, records_in

OLD_USER_BYTES = 300
P256_ORDER = 0xFFFFFFFF00000000FFFFFFFFFFFFFFFFBCE6FAADA7179E84F3B9CAC2FC632551


def derive(key, purpose):
    return hmac.digest(key, purpose, "sha256")


def xor(first, second):
    return bytes(a ^ b for a, b in zip(first, second, strict=True))


def stretch(secret, stretching, size):
    salt, log_n, r, p = struct.unpack("<16sBBBx", stretching)
    return hashlib.scrypt(secret, salt=salt, n=1 << log_n, r=r, p=p, maxmem=1 << 27, dklen=size)


def open_envelope(key, associated, envelope):
    with suppress(InvalidTag):
        return ChaCha20Poly1305(derive(key, envelope[-16:])).decrypt(bytes(12), envelope[:-16], associated)
    return b""


@functools.cache
def shared(scalar, point):
    return x25519.X25519PrivateKey.from_private_bytes(scalar).exchange(x25519.X25519PublicKey.from_public_bytes(point))


@functools.cache
def logs_in(secret, point):
    """Whether the secret, as a handshake key or as w1 itself, is what a verifier's L stands for."""
    for w1 in (int.from_bytes(it) % P256_ORDER for it in (hmac.digest(secret, b"w1", "sha512"), secret)):
        public = ec.derive_private_key(w1 or 1, ec.SECP256R1()).public_key().public_numbers()
        if public.x.to_bytes(32) + public.y.to_bytes(32) == point:
            return True
    return False


class Holder:
    """Tries every secret that it knows in every place, until it learns no more."""

    def __init__(self):
        self.secrets = set()
        self.keys = {}
        """The secret fields of each key that has opened, by its name."""

    def knows_pin(self, flash, name, pin):
        keys = stretch(pin, self._users(flash)[name][44:64], 64)
        self._learn(keys)
        return self

    def reads_flash(self, flash):
        records, before = records_in(flash), None
        charter = records[CHARTER].content if CHARTER in records else None
        while before != len(self.secrets):
            before = len(self.secrets)
            for user in self._users(flash).values():
                self._try_old_user(user) if len(user) == OLD_USER_BYTES else self._try_user(user, charter)
            for secret in list(self.secrets) if charter else ():
                self._learn(open_envelope(secret, charter[:308], charter[308:404]))
        for number in records.keys() & range(KEYS, CERTIFICATES):
            key = records[number].content
            public = 64 + int.from_bytes(key[60:64], "little")
            for opened in filter(None, (open_envelope(it, key[:public], key[public:]) for it in self.secrets)):
                self.keys[name_in(number, key)] = opened
        return self

    def reads_backup(self, backup, passphrase):
        """Any 32 bytes of a user's item are taken for a secret."""
        version, size = struct.unpack_from("<II", backup, 16)
        key, at = stretch(passphrase, backup[24:44], 32), 76
        while at < 76 + size:
            kind, length = struct.unpack_from("<II", backup, at)
            at += 8 + length
            if kind == 256:
                item = open_envelope(key, b"MonPro backup %d" % version, backup[at - length : at])
                if item[0] == 1:
                    self.secrets |= {item[start : start + 32] for start in range(48, len(item) - 31, 4)}
                else:
                    self.keys[name_in(KEYS, item[4:])] = item[68 + int.from_bytes(item[64:68], "little") :]
        return self

    def logins(self, flash):
        """The users for whom it can pass the handshake with the device that has this flash."""
        return {
            name
            for name, user in self._users(flash).items()
            if any(
                it == user[64:96] if len(user) == OLD_USER_BYTES else logs_in(it, user[96:160]) for it in self.secrets
            )
        }

    @staticmethod
    def _users(flash):
        records = records_in(flash)
        return {name_in(it, records[it].content): records[it].content for it in records.keys() & range(USERS, KEYS)}

    def _learn(self, opened):
        self.secrets |= {opened[at : at + 32] for at in range(0, len(opened), 32)} - {bytes(32)}

    def _try_old_user(self, user):
        self._learn(user[64:96])
        for secret, at in itertools.product(list(self.secrets), (168, 232)):
            self._learn(open_envelope(secret, user[:168], user[at : at + 64]))

    def _try_user(self, user, charter):
        point, padded_voucher, admins_point, offer = user[160:192], user[192:224], user[224:256], user[416:448]
        known = list(self.secrets)
        vouchers = {*known, *(derive(root, user[:44]) for root in known)}
        vouchers |= {xor(padded_voucher, pad) for it in known for pad in (it, derive(it, b"pad"))}
        agreed = {shared(derive(it, b"scalar"), admins_point) for it in known}
        agreed |= {shared(it, either) for it in known for either in (point, admins_point)}
        for voucher, secret in itertools.product(vouchers, agreed):
            if opened := open_envelope(key := derive(voucher, secret), user[:256], user[256:416]):
                self._learn(key + opened)
                for scalar in (derive(it, b"scalar") for it in known if any(offer)):
                    self._learn(xor(offer, derive(derive(voucher, shared(scalar, charter[84:116])), b"offer")))
