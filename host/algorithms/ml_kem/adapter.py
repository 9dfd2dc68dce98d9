"""An ML-KEM key on the device as a key of `cryptography`."""

from typing import Any, NoReturn

from cryptography.hazmat.primitives.asymmetric import mlkem

from monpro.adapter import OnDevice, Unsupported
from monpro.algorithms.ml_kem import MlKemPublic
from monpro.key import Key


class _MlKemKey(OnDevice):
    def __init__(self, key: Key, public: Any) -> None:
        super().__init__(key)
        self._public = public

    def public_key(self) -> Any:
        return self._public

    def private_bytes_raw(self) -> NoReturn:
        self.private_numbers()

    def decapsulate(self, ciphertext: Any) -> bytes:
        return self._key.decapsulate(ciphertext)


class _Key768(_MlKemKey, mlkem.MLKEM768PrivateKey):
    pass


class _Key1024(_MlKemKey, mlkem.MLKEM1024PrivateKey):
    pass


_CLASSES: dict[int, tuple[type[_MlKemKey], Any]] = {
    768: (_Key768, mlkem.MLKEM768PublicKey),
    1024: (_Key1024, mlkem.MLKEM1024PublicKey),
}


def adapt(key: Key, public: MlKemPublic) -> _MlKemKey:
    if public.parameter_set not in _CLASSES:
        raise Unsupported(f"the `cryptography` library does not have {key.algorithm}")
    private_class, public_class = _CLASSES[public.parameter_set]
    return private_class(key, public_class.from_public_bytes(public.encoded))
