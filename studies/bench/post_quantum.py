"""ML-DSA and ML-KEM with a stored key, and the same work in the OpenSSL that `cryptography` has."""

import time
from collections.abc import Callable
from typing import Any

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric import mldsa, mlkem

from monpro.device import Device
from monpro.key import Key
from monpro.spec import store_commands, wire
from monpro.studies.bench.count import Count
from monpro.studies.bench.stored import _logged_in
from monpro.studies.bench.workloads import require_right

SIGNATURES = {65: 128, 87: 64}
"""A signature's cycles vary by half with its attempts, so the mean of these is within about 6% of the true one."""

_MESSAGE = bytes(range(64))
_SIGNERS: dict[int, Any] = {65: mldsa.MLDSA65PrivateKey, 87: mldsa.MLDSA87PrivateKey}
_OPENSSL_SECONDS = 0.3


def sign(name: int, like: Device) -> Count:
    private = _signer(name)

    def use(key: Key) -> None:
        try:
            private.public_key().verify(key.sign(_MESSAGE), _MESSAGE)
        except InvalidSignature:
            require_right(False)

    return _mean(private, use, SIGNATURES[name], like)


def sign_alike(name: int, like: Device) -> Count:
    """Without the hedge, so that every device makes the same attempts. Only a key that is not stored allows that."""
    with like.load_key(_signer(name)) as key:
        key.sign(_MESSAGE, deterministic=True)
        return Count(like.last_cycles)


def verify(name: int, like: Device) -> Count:
    signature = _signer(name).sign(_MESSAGE)
    return _mean(_signer(name).public_key(), lambda key: key.verify(signature, _MESSAGE), 1, like)


def decapsulate(like: Device) -> Count:
    secret, ciphertext = _receiver().public_key().encapsulate()
    return _mean(_receiver(), lambda key: require_right(key.decapsulate(ciphertext) == secret), 1, like)


def openssl_signing(name: int) -> float:
    return _rate(_signer(name).sign, _MESSAGE)


def openssl_verifying(name: int) -> float:
    return _rate(_signer(name).public_key().verify, _signer(name).sign(_MESSAGE), _MESSAGE)


def openssl_decapsulating() -> float:
    return _rate(_receiver().decapsulate, _receiver().public_key().encapsulate()[1])


def _signer(name: int) -> Any:
    return _SIGNERS[name].from_seed_bytes(bytes(range(32)))


def _receiver() -> Any:
    return mlkem.MLKEM768PrivateKey.from_seed_bytes(bytes(range(64)))


def _mean(source: Any, use: Callable[[Key], None], count: int, like: Device) -> Count:
    """Of `count` uses of a key that is in RAM.

    A batch of the log starts with the first use, which also fetches the key, and is settled by the logout. Each use
    pays its share of all of those two requests.
    """
    with _logged_in(like) as device:
        key, cycles = device.load_key(source, name="bench"), []
        for _ in range(1 + count):
            use(key)
            cycles.append(device.last_cycles)
        logout = device._client.run(store_commands.LOGOUT, {}, None, device._caller._login).cycles
    return Count(round(sum(cycles[1:]) / count + (cycles[0] + logout) / wire.BATCH_USES))


def _rate(operation: Callable[..., object], *arguments: bytes) -> float:
    """For each second of this thread's CPU time."""
    started, count = time.thread_time(), 0
    while (seconds := time.thread_time() - started) < _OPENSSL_SECONDS:
        operation(*arguments)
        count += 1
    return count / seconds
