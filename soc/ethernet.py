"""LiteEth's MAC, ARP, IP, ping and UDP between a PHY and the packet buffer."""

from types import SimpleNamespace
from typing import Any

from liteeth.common import (
    arp_table_request_layout,
    arp_table_response_layout,
    bcast_mac_address,
    ethernet_type_arp,
    ethernet_type_ip,
    icmp_protocol,
)
from liteeth.core.arp import LiteEthARPRX, LiteEthARPTX
from liteeth.core.icmp import LiteEthICMPRX, LiteEthICMPTX
from liteeth.core.ip import LiteEthIP
from liteeth.core.udp import LiteEthUDP
from liteeth.mac import LiteEthMAC
from litex.gen import LiteXModule
from litex.soc.interconnect import stream
from migen import ClockDomainsRenamer, If, Mux, Signal

from monpro.soc.config import NetworkAddress
from monpro.soc.frame_crossing import FrameCrossing
from monpro.soc.packets import Packets
from monpro.soc.ping_queue import PING, PingQueue
from monpro.spec.wire import UDP_PORT


def _stage(description: Any) -> Any:
    """Registers a stream in both directions. LiteEth's layers pass bytes and stalls through in one cycle."""
    return stream.Buffer(description, pipe_valid=True, pipe_ready=True)


class StagedPort(LiteXModule):
    """The MAC as LiteEth's IP or ARP sees it, with a stage in each direction. It drops whole frames while `silent`."""

    def __init__(self, port: Any, silent: Signal) -> None:
        self.rx, self.tx = _stage(port.source.description), _stage(port.sink.description)
        self.comb += [port.source.connect(self.rx.sink), self.tx.source.connect(port.sink)]
        underway, dropping = Signal(), Signal()
        self.sync += [
            If(port.source.valid & port.source.ready, underway.eq(~port.source.last)),
            If(~underway & ~port.source.valid, dropping.eq(silent)),
        ]
        self.comb += If(dropping, self.rx.sink.valid.eq(0))
        staged = SimpleNamespace(source=self.rx.source, sink=self.tx.sink)
        self.crossbar = SimpleNamespace(get_port=lambda *_: staged)


class PingResponder(LiteXModule):
    """Answers echo requests. `last_station` is the `station` that the one being answered came from."""

    def __init__(self, ip: Any, ip_address: Signal, station: Signal) -> None:
        self.rx = rx = LiteEthICMPRX(ip_address)
        self.stage = stage = _stage(PING)
        self.queue = queue = PingQueue()
        self.tx = tx = LiteEthICMPTX(ip_address)
        self.last_station = queue.source.station
        port = ip.crossbar.get_port(icmp_protocol)
        self.comb += [
            port.source.connect(rx.sink),
            rx.source.connect(stage.sink),
            stage.sink.station.eq(station),
            stage.source.connect(queue.sink),
            queue.source.connect(tx.sink, omit={"station"}),
            tx.source.connect(port.sink),
        ]


class ArpResponder(LiteXModule):
    """Answers intact ARP requests, and announces its addresses when `packets` says so. It never asks."""

    def __init__(self, mac: Any, mac_address: Signal, ip_address: Signal, packets: Packets) -> None:
        self.rx = rx = LiteEthARPRX(mac_address, ip_address)
        self.tx = tx = LiteEthARPTX(mac_address, ip_address)
        port = mac.crossbar.get_port(ethernet_type_arp)
        self.comb += [port.source.connect(rx.sink), tx.source.connect(port.sink), tx.sink.reply.eq(1)]
        asked, ended, intact, must_announce = Signal(), Signal(), Signal(), Signal()
        may_send = ~tx.sink.valid & ~packets.silent.storage
        self.sync += [
            ended.eq(rx.sink.valid & rx.sink.ready & rx.sink.last),
            intact.eq(~rx.sink.error),
            If(ended, asked.eq(0)),
            If(tx.sink.ready, tx.sink.valid.eq(0)).Elif(asked & ended & intact, tx.sink.valid.eq(1)),
            If(
                rx.source.valid & rx.source.request & may_send,
                asked.eq(1),
                tx.sink.ip_address.eq(rx.source.ip_address),
                tx.sink.mac_address.eq(rx.source.mac_address),
            ).Elif(
                must_announce & may_send & ~asked,
                must_announce.eq(0),
                tx.sink.valid.eq(1),
                tx.sink.ip_address.eq(ip_address),
                tx.sink.mac_address.eq(bcast_mac_address),
            ),
            If(packets.announce.re, must_announce.eq(1)),
        ]


class ReturnPath(LiteXModule):
    """Stands in for LiteEth's ARP table, and answers at once with `mac_address`.

    The device only ever replies, and does so to the station that the request came from. So a client behind a router is
    reached, and one that has vanished does not hold up the others while ARP times out.
    """

    def __init__(self) -> None:
        self.request = stream.Endpoint(arp_table_request_layout)
        self.response = stream.Endpoint(arp_table_response_layout)
        self.mac_address = self.response.mac_address
        self.comb += [self.request.ready.eq(1), self.response.valid.eq(1)]


class Ethernet(LiteXModule):
    """Connects `packets` to the wire's UDP port. `phy` is a byte wide, in the domains eth_rx and eth_tx."""

    def __init__(self, phy: Any, packets: Packets, address: NetworkAddress) -> None:
        mac_address = self._overridable(address.mac, packets.own_mac.storage)
        ip_address = self._overridable(int(address.ip), packets.own_address.storage)
        self.crossing = FrameCrossing(phy)
        in_system_domain = ClockDomainsRenamer({"eth_rx": "sys", "eth_tx": "sys"})
        self.mac = mac = in_system_domain(LiteEthMAC(self.crossing, dw=8, tx_cdc_depth=8, rx_cdc_depth=8))
        self.arp_port = StagedPort(mac.crossbar.get_port(ethernet_type_arp), packets.silent.storage)
        self.arp = ArpResponder(self.arp_port, mac_address, ip_address, packets)
        self.return_path = ReturnPath()
        self.ip_port = StagedPort(mac.crossbar.get_port(ethernet_type_ip), packets.silent.storage)
        station = self.ip_port.rx.source.sender_mac
        self.ip = LiteEthIP(self.ip_port, mac_address, ip_address, self.return_path, with_broadcast=False)
        self.ping = PingResponder(self.ip, ip_address, station)
        self.udp = LiteEthUDP(self.ip, ip_address)

        port = self.udp.crossbar.get_port(UDP_PORT)
        self.comb += [
            port.source.connect(packets.sink, keep={"valid", "ready", "last", "data", "error", "length"}),
            packets.sink.mac.eq(station),
            packets.sink.address.eq(port.source.ip_address),
            packets.sink.port.eq(port.source.src_port),
            packets.source.connect(port.sink, keep={"valid", "ready", "last", "data", "length"}),
            port.sink.last_be.eq(packets.source.last),
            port.sink.ip_address.eq(packets.source.address),
            port.sink.src_port.eq(UDP_PORT),
            port.sink.dst_port.eq(packets.source.port),
        ]

        is_echo = self.ip.tx.packetizer.sink.protocol == icmp_protocol
        self.comb += self.return_path.mac_address.eq(Mux(is_echo, self.ping.last_station, packets.source.mac))

    def _overridable(self, built_in: int, setting: Signal) -> Signal:
        value = Signal(len(setting), reset=built_in)
        self.sync += value.eq(Mux(setting == 0, built_in, setting))
        return value
