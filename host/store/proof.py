"""Has a store vouch for its keys and its log. `monpro.proof` checks what this gives."""

from monpro.arguments import Bytes, as_bytes, as_name
from monpro.errors import InputError
from monpro.proof_file import Signed, pack
from monpro.spec import proof_commands, wire
from monpro.store.audit import as_sequence
from monpro.store.caller import Caller


def read_identity(caller: Caller) -> bytes:
    from monpro.keyfile.read import parse_key
    from monpro.keyfile.write import public_pem

    return public_pem(parse_key(caller.call(proof_commands.IDENTITY).identity))  # type: ignore[arg-type]


def attest(caller: Caller, name: str, challenge: Bytes) -> bytes:
    if len(encoded := as_bytes(challenge, "the challenge")) > wire.CHALLENGE_BYTES:
        raise InputError(f"the challenge has {len(encoded)} bytes; the limit is {wire.CHALLENGE_BYTES}")
    reply = caller.call(proof_commands.ATTEST, name=as_name(name), challenge=encoded)
    return pack([Signed.from_reply(reply)])


def export_log(caller: Caller, since: int) -> bytes:
    pieces = [caller.call(proof_commands.EXPORT_LOG, since=as_sequence(since), state=b"")]
    while pieces[-1].state:
        pieces.append(caller.call(proof_commands.EXPORT_LOG, since=since, state=pieces[-1].state))
    log = Signed(b"".join(piece.text for piece in pieces), Signed.from_reply(pieces[-1]).signature)
    return pack([log, Signed.from_reply(caller.call(proof_commands.IDENTITY))])
