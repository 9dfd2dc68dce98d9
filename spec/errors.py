"""The errors of every layer. Users know them as `monpro.Error` and so on."""


class Error(Exception):
    """The message is one line that names the cause. `exit_status` is what the command line exits with.

    `status` is the name of the device's status that it stands for, if any. Programs go by that, never by the message.
    """

    exit_status = 3

    def __init__(self, message: object, status: str | None = None) -> None:
        super().__init__(message)
        self.status = status


class InvalidSignature(Error):
    """The signature is malformed, or does not match the key and the data."""

    exit_status = 1


class InvalidCiphertext(Error):
    """The ciphertext does not decrypt. The cause is never told."""

    exit_status = 1


class InputError(Error, ValueError):
    """An argument, a key or a peer's value is not acceptable."""

    exit_status = 2


class DeviceError(Error):
    """The device or the link to it failed, or the device has no room."""
