"""The standard's return value for each way in which a call fails."""

from collections.abc import Iterator
from contextlib import contextmanager

from monpro.errors import DeviceError, Error
from monpro.pkcs11.constants import CKR


class Refusal(Exception):
    def __init__(self, code: CKR) -> None:
        super().__init__(code.name)
        self.code = code


_STATUSES = {
    CKR.SIGNATURE_INVALID: "invalid_signature",
    CKR.ENCRYPTED_DATA_INVALID: "invalid_ciphertext",
    CKR.DATA_LEN_RANGE: "message_too_long",
    CKR.KEY_SIZE_RANGE: "key_too_small unsupported_size",
    CKR.CURVE_NOT_SUPPORTED: "unsupported_curve no_algorithm",
    CKR.KEY_HANDLE_INVALID: "stale_handle key_damaged",
    CKR.OBJECT_HANDLE_INVALID: "unknown_name",
    CKR.KEY_FUNCTION_NOT_PERMITTED: "forbidden not_owner",
    CKR.ACTION_PROHIBITED: "protected",
    CKR.TOKEN_WRITE_PROTECTED: "wrong_role many_boards",
    CKR.USER_NOT_LOGGED_IN: "login_needed login_ended",
    CKR.PIN_INCORRECT: "wrong_pin",
    CKR.PIN_LOCKED: "user_locked must_wait",
    CKR.USER_PIN_NOT_INITIALIZED: "unknown_user",
    CKR.DEVICE_MEMORY: "slots_full store_full operations_full",
    CKR.FUNCTION_REJECTED: "requests_full",
    CKR.KEY_UNEXTRACTABLE: "not_exportable",
    CKR.WRAPPED_KEY_INVALID: "other_algorithm",
    CKR.TOKEN_NOT_PRESENT: "no_store store_absent not_lasting",
}
_CODES: dict[str | None, CKR] = {name: code for code, names in _STATUSES.items() for name in names.split()}

_BAD_INPUT = """out_of_range unsupported_group unsupported_hash bad_key inconsistent_key bad_point wrong_subgroup
    zero_secret bad_peer peer_mismatch wrong_key_kind not_private partial_block"""


def code_for(error: Error, bad_input: CKR = CKR.FUNCTION_FAILED) -> CKR:
    """`bad_input` is for an error of the caller's that has no value of its own.

    Any other refusal, such as for want of approvals, is a rejection.
    """
    refusal = bad_input if error.status in (None, *_BAD_INPUT.split()) else CKR.FUNCTION_REJECTED
    return _CODES.get(error.status, CKR.DEVICE_ERROR if isinstance(error, DeviceError) else refusal)


@contextmanager
def meaning(**codes: CKR) -> Iterator[None]:
    """Gives the device's statuses of these names another return value."""
    try:
        yield
    except Error as error:
        if error.status in codes:
            raise Refusal(codes[error.status]) from None
        raise


def require(condition: object, code: CKR) -> None:
    if not condition:
        raise Refusal(code)
