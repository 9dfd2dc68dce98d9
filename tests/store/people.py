"""The users of the tests' stores."""

ROLES = {"admin": "admin", "alice": "operator", "bob": "operator", "carol": "auditor"}
# The kept flash of format 1 has admin's and alice's.
PINS = {name: f"the PIN of {name}".ljust(15, ".").encode() for name in ROLES}


def as_user(device, name):
    device.login(name, PINS[name])
    return device
