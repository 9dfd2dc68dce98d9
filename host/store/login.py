"""One login's keys, and the `with_login` request that carries others under them."""

import struct

from monpro.errors import DeviceError
from monpro.link.message import REPLY_HEADER, decode_reply, encode_request
from monpro.link.noise import Session
from monpro.spec import store_commands
from monpro.spec.command import Command
from monpro.spec.replies import Reply

_OUTER_REQUEST = struct.Struct("<IIII")
_STATUS = struct.Struct("<I")


class Login:
    """An `Envelope`. It counts only on the connection of its `epoch`."""

    def __init__(self, number: int, session: Session, epoch: int) -> None:
        self._number = number
        self._session = session
        self.epoch = epoch

    def wrap(self, command: Command[Reply], request: bytes) -> bytes:
        is_sealed = command.is_sealed
        counter, sealed = self._session.seal(request) if is_sealed else self._session.seal(b"", request)
        message = sealed if is_sealed else request + sealed
        fields = {"login": self._number, "counter": counter, "is_sealed": is_sealed}
        return encode_request(store_commands.WITH_LOGIN, {**fields, "message": message})

    def unwrap(self, wrapped_request: bytes, reply: bytes) -> bytes:
        outer = decode_reply(store_commands.WITH_LOGIN, reply)
        if outer.fields is None:
            return reply
        *_, counter, is_sealed = _OUTER_REQUEST.unpack_from(wrapped_request)
        inner = self._session.unseal(counter, outer.fields.message) if is_sealed else outer.fields.message
        if inner is None or len(inner) < _STATUS.size:
            raise DeviceError("the device's reply is not authentic")
        return REPLY_HEADER.pack(*_STATUS.unpack_from(inner), outer.cycles) + inner[_STATUS.size :]
