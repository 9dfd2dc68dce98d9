"""The handshakes that give a login its keys, and the `with_login` request that carries others under them."""

import hmac
import struct

from monpro.errors import DeviceError
from monpro.link.client import Client
from monpro.link.message import REPLY_HEADER, STATUS_CODES, decode_reply, encode_request, error_named
from monpro.link.noise import Handshake, Session
from monpro.spec import store_commands, store_texts
from monpro.spec.command import Command
from monpro.spec.replies import Reply
from monpro.spec.wire import Sealing

_OUTER_REQUEST = struct.Struct("<IIII")
_STATUS = struct.Struct("<I")


class Login:
    """An `Envelope`. It counts only on the connection of its `epoch`."""

    def __init__(self, number: int, session: Session, epoch: int) -> None:
        self._number = number
        self._session = session
        self.epoch = epoch

    def wrap(self, command: Command[Reply], request: bytes) -> bytes:
        if command.sealing in (Sealing.TAG, Sealing.REPLY):
            counter, tag = self._session.tag(command.sealing, request)
            message = request + tag
        else:
            seal = self._session.seal_by_ccm if command.sealing is Sealing.CCM else self._session.seal
            counter, message = seal(request)
        fields = {"login": self._number, "counter": counter, "sealing": command.sealing}
        return encode_request(store_commands.WITH_LOGIN, {**fields, "message": message})

    def unwrap(self, wrapped_request: bytes, reply: bytes) -> bytes:
        outer = decode_reply(store_commands.WITH_LOGIN, reply)
        if outer.fields is None:
            return reply
        *_, counter, sealing = _OUTER_REQUEST.unpack_from(wrapped_request)
        unseal = self._session.unseal_by_ccm if sealing == Sealing.CCM else self._session.unseal
        inner = outer.fields.message if sealing == Sealing.TAG else unseal(counter, outer.fields.message)
        if inner is None or len(inner) < _STATUS.size:
            raise DeviceError("the device's reply is not authentic")
        return REPLY_HEADER.pack(*_STATUS.unpack_from(inner), outer.cycles) + inner[_STATUS.size :]


def prove_pin(client: Client, name: bytes, handshake_key: bytes, time: int) -> Login:
    """The login has yet to be finished."""
    from monpro.store.pake import Prover, scalars_of

    prover = Prover(scalars_of(handshake_key), (store_texts.PAKE_CONTEXT, name, b""))
    begun = client.call(store_commands.BEGIN_LOGIN, name=name, time=time, share=prover.share)
    if (agreed := prover.agree(begun.share)) is None:
        raise _stranger(client)
    reply = client.call(store_commands.CONFIRM_LOGIN, login=begun.login, confirmation=agreed.own_confirmation)
    if not hmac.compare_digest(reply.confirmation, agreed.verifiers_confirmation):
        raise _stranger(client)
    keys = (hmac.digest(agreed.shared, way, "sha256") for way in (store_texts.TO_DEVICE, store_texts.TO_HOST))
    return Login(begun.login, Session(*keys), client.epoch)


def resume(client: Client, name: bytes = b"", ticket: bytes = bytes(32)) -> Login:
    """The same with the ticket of an earlier login. Without one it is an envelope for nobody."""
    handshake = Handshake(ticket)
    reply = client.run(store_commands.RESUME_LOGIN, {"name": name, "initiation": handshake.initiation})
    if reply.status == STATUS_CODES["unknown_command"]:
        raise error_named("store_absent")
    if (result := handshake.finish(client.unwrap(reply).response)) is None:
        raise _stranger(client)
    return Login(int.from_bytes(result[0], "little"), result[1], client.epoch)


def _stranger(client: Client) -> DeviceError:
    return DeviceError(f"{client.url}: the device did not prove that it knows the user")
