"""Network addresses as options."""

import argparse
import re
from ipaddress import AddressValueError, IPv4Address


def ip_address(text: str) -> IPv4Address:
    try:
        address = IPv4Address(text)
    except AddressValueError:
        raise argparse.ArgumentTypeError(f"{text!r} is not an IPv4 address") from None
    if address.is_multicast or address.is_unspecified or address.is_loopback or address.is_reserved:
        raise argparse.ArgumentTypeError(f"{text} cannot be a device's address")
    return address


def mac_address(text: str) -> int:
    digits = re.sub("[:.-]", "", text)
    if not re.fullmatch("[0-9a-fA-F]{12}", digits) or int(digits[:2], 16) % 2 or not int(digits, 16):
        raise argparse.ArgumentTypeError(f"{text!r} is not a station's MAC address, such as 02:4d:50:00:00:02")
    return int(digits, 16)


def listening_address(text: str) -> tuple[str, int]:
    """`[HOST:]PORT`. Without a host it is loopback."""
    host, _, port = text.rpartition(":")
    if not re.fullmatch("[0-9]{1,5}", port) or not 0 < int(port) < 1 << 16:
        raise argparse.ArgumentTypeError(f"{text!r} is not [HOST:]PORT, with a port from 1 to 65535")
    return host.strip("[]") or "127.0.0.1", int(port)
