"""The requests that faults disturb, on a store with keys that are made for the purpose."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from math import gcd
from typing import Any

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric import ec, ed25519, padding, rsa, utils
from cryptography.hazmat.primitives.hashes import SHA256

from monpro.algorithms.base import Options
from monpro.known_answers import MESSAGE
from monpro.link.message import encode_strings
from monpro.signing import outcomes_of
from monpro.spec import commands, quorum_commands, store_commands
from monpro.spec.errors import DeviceError, InputError
from monpro.spec.store import FIRST_USER, Policy
from monpro.store.caller import Caller, now
from monpro.store.login import prove_pin
from monpro.store.pake import Prover
from monpro.store.pins import PinKeys
from monpro.store.store import Store
from monpro.studies.faults.branches import BranchingDevice, Request
from monpro.studies.faults.sites import EVERYWHERE, IN_THE_CPU, Site

RIGHT, WRONG, REVEALING, GRANTED = "right", "wrong", "reveals the key", "granted"
REFUSED, SILENT = "error", "no reply"

_BATCH = [MESSAGE, MESSAGE[::-1]]
_COMMITMENT_BYTES = 32
_PIN = "a PIN for faults"
_OTHER_USER = "other"

Judge = Callable[[Any], str]
"""What the fields of a reply without an error amount to."""


@dataclass(frozen=True)
class Scene:
    name: str
    stage: Callable[[BranchingDevice], tuple[Request, Judge]]
    """For a device with an empty flash."""
    sites: tuple[Site, ...]
    is_allowed: bool


def _log_in(device: BranchingDevice) -> None:
    device.store.init(_PIN)
    device.login(FIRST_USER, _PIN)


def _signing(device: BranchingDevice, private: object, allow: list[str] | None = None) -> Request:
    """The key has been used once, so it is in RAM."""
    _log_in(device)
    key = device.load_key(private, name="key")
    key.sign(MESSAGE)
    if allow is not None:
        device.store.set_policy("key", allow=allow)
        key.exchange(key.public_numbers())
    signed = MESSAGE if key.signs_messages else hashlib.sha256(MESSAGE).digest()
    values: dict[str, Any] = {"handle": key._slot.handle, "input": signed}
    values["parameters"] = key._encode(key._plan(Options(), signs=True))
    return Request(commands.SIGN, values, device._caller._login)


def _verdict(verify: Callable[[], None]) -> str:
    try:
        verify()
    except InvalidSignature:
        return WRONG
    return RIGHT


def _sign_with_rsa(device: BranchingDevice) -> tuple[Request, Judge]:
    private = rsa.generate_private_key(65537, 1024)
    right, n = private.sign(MESSAGE, padding.PKCS1v15(), SHA256()), private.public_key().public_numbers().n

    def judge(fields: Any) -> str:
        shared = gcd(int.from_bytes(fields.signature) - int.from_bytes(right), n)
        return RIGHT if fields.signature == right else WRONG if shared in (1, n) else REVEALING

    return _signing(device, private), judge


def _verify_p256(private: ec.EllipticCurvePrivateKey, raw: bytes, message: bytes) -> None:
    signature = utils.encode_dss_signature(*map(int.from_bytes, (raw[:32], raw[32:])))
    private.public_key().verify(signature, message, ec.ECDSA(SHA256()))


def _sign_with_p256(device: BranchingDevice) -> tuple[Request, Judge]:
    private = ec.generate_private_key(ec.SECP256R1())
    request = _signing(device, private)
    return request, lambda fields: _verdict(partial(_verify_p256, private, fields.signature, MESSAGE))


def _sign_with_ed25519(device: BranchingDevice) -> tuple[Request, Judge]:
    private = ed25519.Ed25519PrivateKey.generate()
    request = _signing(device, private)
    return request, lambda fields: _verdict(partial(private.public_key().verify, fields.signature, MESSAGE))


def _as_batch(single: Request, inputs: list[bytes], verify: Callable[[bytes, bytes], None]) -> tuple[Request, Judge]:
    """`inputs` stand for `_BATCH`. A batch is refused if a member fails, and the others are right."""

    def judge(fields: Any) -> str:
        try:
            outcomes = outcomes_of(fields.signatures, len(_BATCH))
        except DeviceError:
            return REFUSED
        verdicts = {
            REFUSED if isinstance(outcome, int) else _verdict(partial(verify, outcome, message))
            for outcome, message in zip(outcomes, _BATCH, strict=True)
        }
        commitments = [outcome[:_COMMITMENT_BYTES] for outcome in outcomes if isinstance(outcome, bytes)]
        if len(set(commitments)) != len(commitments):  # Both verify, and have one nonce.
            return REVEALING
        return next(verdict for verdict in (WRONG, REFUSED, RIGHT) if verdict in verdicts)

    values = {name: single.values[name] for name in ("handle", "parameters")} | {"inputs": encode_strings(inputs)}
    return Request(commands.SIGN_BATCH, values, single.login), judge


def _sign_batch_with_p256(device: BranchingDevice) -> tuple[Request, Judge]:
    private = ec.generate_private_key(ec.SECP256R1())
    digests = [hashlib.sha256(message).digest() for message in _BATCH]
    return _as_batch(_signing(device, private), digests, partial(_verify_p256, private))


def _sign_batch_with_ed25519(device: BranchingDevice) -> tuple[Request, Judge]:
    private = ed25519.Ed25519PrivateKey.generate()
    return _as_batch(_signing(device, private), _BATCH, private.public_key().verify)


def _granted(_fields: object) -> str:
    return GRANTED


def _refused(device: BranchingDevice, request: Request) -> tuple[Request, Judge]:
    """Only the first refusal is written to the log at once, which would take most of the cycles."""
    device._client.run(request.command, request.values, None, request.login)
    return request, _granted


def _forbidden_signing(device: BranchingDevice, allow: list[str] | None = None) -> Request:
    return _signing(device, ec.generate_private_key(ec.SECP256R1()), allow)


def _become_operator(device: BranchingDevice) -> None:
    """The admin stays logged in, so their keys and the opened key stay in RAM."""
    device.store.add_user(_OTHER_USER, _PIN)
    device._caller.forget("")
    device.login(_OTHER_USER, _PIN)


def _sign_without_login(device: BranchingDevice) -> tuple[Request, Judge]:
    return _refused(device, replace(_forbidden_signing(device), login=None))


def _sign_as_another(device: BranchingDevice) -> tuple[Request, Judge]:
    request = _forbidden_signing(device)
    _become_operator(device)
    return _refused(device, replace(request, login=device._caller._login))


def _sign_against_policy(device: BranchingDevice) -> tuple[Request, Judge]:
    return _refused(device, _forbidden_signing(device, ["derive"]))


def _take_key_as_operator(device: BranchingDevice) -> tuple[Request, Judge]:
    _forbidden_signing(device)
    _become_operator(device)
    values: dict[str, Any] = {"name": b"key", "owner": _OTHER_USER.encode(), "set": 0, "clear": Policy.USES}
    return _refused(device, Request(store_commands.SET_POLICY, values, device._caller._login))


def _set_quorum(device: BranchingDevice) -> Store:
    """Of two. Gives the store as the second admin has it."""
    device.store.add_user(_OTHER_USER, _PIN, "admin")
    device.store.set_quorum(2)
    other = Caller(device._client)
    other.log_in(_OTHER_USER, _PIN)
    return Store(other)


def _ask(device: BranchingDevice, request: Request) -> int:
    """Sends a request that then waits, and gives its number."""
    _refused(device, request)
    return device.store.approvals()[-1].id


def _change_without_quorum(device: BranchingDevice) -> tuple[Request, Judge]:
    _forbidden_signing(device)
    _set_quorum(device)
    values: dict[str, Any] = {"name": b"key", "owner": _OTHER_USER.encode(), "set": 0, "clear": 0}
    _ask(device, request := Request(store_commands.SET_POLICY, values, device._caller._login))
    return _refused(device, request)


def _guarded_signing(device: BranchingDevice) -> tuple[Request, Store]:
    request, other = _forbidden_signing(device), _set_quorum(device)
    with suppress(InputError):
        device.store.set_policy("key", approvals=1)
    other.approve(other.approvals()[0].id)
    device.store.set_policy("key", approvals=1)
    return request, other


def _sign_without_approval(device: BranchingDevice) -> tuple[Request, Judge]:
    _ask(device, request := _guarded_signing(device)[0])
    return _refused(device, request)


def _sign_another_digest(device: BranchingDevice) -> tuple[Request, Judge]:
    request, other = _guarded_signing(device)
    other.approve(_ask(device, replace(request, values={**request.values, "input": bytes(32)})))
    _ask(device, request)
    return _refused(device, request)


def _approve_own_request(device: BranchingDevice) -> tuple[Request, Judge]:
    number = _ask(device, _guarded_signing(device)[0])
    return _refused(device, Request(quorum_commands.APPROVE, {"id": number}, device._caller._login))


def _confirm_login_with_wrong_pin(device: BranchingDevice) -> tuple[Request, Judge]:
    """An earlier wrong PIN has opened the log's batch."""
    device.store.init(_PIN)
    with suppress(InputError):
        device.login(FIRST_USER, f"not {_PIN}")
    share = Prover((1, 1), (b"", b"", b"")).share
    begun = device._call(store_commands.BEGIN_LOGIN, name=FIRST_USER.encode(), time=now(), share=share)
    return Request(store_commands.CONFIRM_LOGIN, {"login": begun.login, "confirmation": bytes(32)}), _granted


def _finish_login_with_wrong_key(device: BranchingDevice) -> tuple[Request, Judge]:
    """As someone would whom a fault has let through the handshake."""
    device.store.init(_PIN)
    name = FIRST_USER.encode()
    keys = PinKeys.derive(_PIN.encode(), device._call(store_commands.FIND_USER, name=name).stretching)
    login = prove_pin(device._client, name, keys.handshake_key, now())
    return Request(store_commands.FINISH_LOGIN, {"time": now(), "unwrapping_key": keys.handshake_key}, login), _granted


_ROWS = [
    Scene("rsa-1024-sign", _sign_with_rsa, EVERYWHERE, True),
    Scene("p256-sign", _sign_with_p256, EVERYWHERE, True),
    Scene("ed25519-sign", _sign_with_ed25519, EVERYWHERE, True),
    Scene("p256-sign-batch", _sign_batch_with_p256, EVERYWHERE, True),
    Scene("ed25519-sign-batch", _sign_batch_with_ed25519, EVERYWHERE, True),
    Scene("no-login", _sign_without_login, IN_THE_CPU, False),
    Scene("not-owner", _sign_as_another, IN_THE_CPU, False),
    Scene("against-policy", _sign_against_policy, IN_THE_CPU, False),
    Scene("not-admin", _take_key_as_operator, IN_THE_CPU, False),
    Scene("no-quorum", _change_without_quorum, IN_THE_CPU, False),
    Scene("no-approval", _sign_without_approval, IN_THE_CPU, False),
    Scene("other-digest", _sign_another_digest, IN_THE_CPU, False),
    Scene("own-approval", _approve_own_request, IN_THE_CPU, False),
    Scene("wrong-pin", _confirm_login_with_wrong_pin, IN_THE_CPU, False),
    Scene("wrong-unwrapping-key", _finish_login_with_wrong_key, IN_THE_CPU, False),
]
SCENES = {scene.name: scene for scene in _ROWS}
