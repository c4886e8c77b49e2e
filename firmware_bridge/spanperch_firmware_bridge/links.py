"""Links move bytes over UDP, TCP or a serial port. They never block, and they reconnect."""

import contextlib
import errno
import ipaddress
import math
import os
import re
import select
import socket
import sys
import time
from abc import ABC, abstractmethod
from collections.abc import Hashable
from typing import Any

import serial

from spanperch_core.errors import InputError, require_between

type Peer = Hashable  # who, on a link that has several; None is everyone
MAX_PEERS = 512
DEFAULT_BAUD = 921_600
PACED_SHARE = 0.9
_RETRY_S = 0.5
_DATAGRAM_BYTES = 1400
_READS_PER_POLL = 256
_BACKLOG_BYTES = 64_000
_PEER_TIMEOUT_S = 60.0
_MAX_CONNECTIONS = 256  # on Windows, `select` takes 512 sockets in all
_DEVICE = r"((?i:COM)\d+|[^,:]*[/\\][^,]*)(?:,([1-9]\d{2,7}))?"
_SPELLING = "udpin:HOST:PORT, udpout:HOST:PORT, tcp:HOST:PORT, tcpin:HOST:PORT or DEVICE[,BAUD]"


class Link(ABC):
    """`local` means that nothing on it leaves this machine. `fault` says why it is down."""

    def __init__(self, name: str, local: bool) -> None:
        self.name = name
        self.local = local
        self.bytes_per_s = math.inf
        self.fault: str | None = None

    @abstractmethod
    def receive(self) -> list[tuple[Peer, bytes]]: ...

    @abstractmethod
    def send(self, frames: list[bytes], peer: Peer) -> None:
        """Frames that cannot go are dropped whole."""

    @abstractmethod
    def waitables(self) -> list[Any]:
        """What `select` can watch for incoming bytes."""

    @abstractmethod
    def close(self) -> None: ...

    def backlog_bytes(self) -> int:
        return 0


class UdpLink(Link):
    def __init__(self, name: str, address: tuple[str, int], listen: bool) -> None:
        super().__init__(name, ipaddress.ip_address(address[0]).is_loopback)
        self._remote = None if listen else address
        self._heard_at: dict[Any, float] = {}
        self._socket = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
        self._socket.setblocking(False)
        with contextlib.suppress(OSError):
            self._socket.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4 << 20)
        try:
            self._socket.bind(address if listen else ("127.0.0.1" if self.local else "", 0))
        except OSError:
            self._socket.close()
            raise

    @property
    def port(self) -> int:
        return int(self._socket.getsockname()[1])

    def receive(self) -> list[tuple[Peer, bytes]]:
        received: list[tuple[Peer, bytes]] = []
        for _ in range(_READS_PER_POLL):
            try:
                data, peer = self._socket.recvfrom(65536)
            except ConnectionResetError:
                continue  # Windows reports here each earlier datagram that nobody took
            except OSError:
                break
            received.append((peer, data))
            if peer in self._heard_at or len(self._heard_at) < MAX_PEERS:
                self._heard_at[peer] = time.monotonic()
        return received

    def send(self, frames: list[bytes], peer: Peer) -> None:
        datagrams = [b""]
        for frame in frames:
            if len(datagrams[-1]) + len(frame) > _DATAGRAM_BYTES:
                datagrams.append(b"")
            datagrams[-1] += frame
        if peer is None:
            oldest = time.monotonic() - _PEER_TIMEOUT_S
            self._heard_at = {who: at for who, at in self._heard_at.items() if at > oldest}
        target: Any = self._remote or peer
        for address in [target] if target else self._heard_at:
            try:
                for datagram in datagrams:
                    self._socket.sendto(datagram, address)
                self.fault = None
            except OSError as error:
                self.fault = error.strerror

    def waitables(self) -> list[Any]:
        return [self._socket]

    def close(self) -> None:
        self._socket.close()


class _Connection:
    """An open socket or serial port, and the bytes that it has not yet taken."""

    def __init__(self, port: socket.socket | serial.Serial) -> None:
        self.port = port
        self.backlog = bytearray()
        self._writing = b""

    def exchange(self) -> bytes:
        """Write what fits and read what is there. OSError means that the connection is gone."""
        self.write()
        data = bytearray()
        with contextlib.suppress(BlockingIOError):
            for _ in range(_READS_PER_POLL):
                if not isinstance(self.port, socket.socket):
                    more = self.port.read(4096)
                elif not (more := self.port.recv(4096)) and not data:
                    raise ConnectionResetError(0, "the other end closed the connection")
                if not more:
                    break
                data += more
        return bytes(data)

    def write(self) -> None:
        if not self.backlog or not self._is_ready():
            return
        self._writing = bytes(self.backlog)  # Windows reads it after pyserial has returned
        write = self.port.send if isinstance(self.port, socket.socket) else self.port.write
        with contextlib.suppress(BlockingIOError, serial.SerialTimeoutException):
            del self.backlog[: write(self._writing) or 0]

    def is_selectable(self) -> bool:
        return sys.platform != "win32" or isinstance(self.port, socket.socket)

    def _is_ready(self) -> bool:
        """Told not to wait, pyserial spins on a full port, or on Windows overlaps its writes."""
        if isinstance(self.port, socket.socket) or self.is_selectable():
            return bool(select.select([], [self.port], [], 0)[1])
        return not self.port.out_waiting


class _StreamLink(Link):
    def __init__(self, name: str, local: bool) -> None:
        super().__init__(name, local)
        self._connections: list[_Connection] = []
        self._retry_at = 0.0

    @abstractmethod
    def _connect(self) -> None: ...

    def receive(self) -> list[tuple[Peer, bytes]]:
        if time.monotonic() >= self._retry_at:
            try:
                self._connect()
            except OSError as error:
                self._fail(error)
        received: list[tuple[Peer, bytes]] = []
        for connection in list(self._connections):
            try:
                if data := connection.exchange():
                    received.append((connection, data))
                    self.fault = None
            except OSError as error:
                self._connections.remove(connection)
                connection.port.close()
                self._fail(error)
        return received

    def send(self, frames: list[bytes], peer: Peer) -> None:
        for connection in self._connections:
            if peer in (None, connection) and len(connection.backlog) < _BACKLOG_BYTES:
                connection.backlog += b"".join(frames)
                with contextlib.suppress(OSError):  # the next `receive` deals with it
                    connection.write()

    def backlog_bytes(self) -> int:
        return min((len(connection.backlog) for connection in self._connections), default=0)

    def waitables(self) -> list[Any]:
        return [each.port for each in self._connections if each.is_selectable()]

    def close(self) -> None:
        while self._connections:
            self._connections.pop().port.close()

    def _fail(self, error: OSError) -> None:
        self.fault = _cause(error)
        self._retry_at = time.monotonic() + _RETRY_S

    def _adopt(self, connected: socket.socket) -> None:
        connected.setblocking(False)
        connected.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        connected.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
        self._connections.append(_Connection(connected))


class SerialLink(_StreamLink):
    """A stated baud rate is taken as the link's capacity. USB and pseudo-terminals have none."""

    def __init__(self, name: str, device: str, baud: int | None) -> None:
        pseudo_terminal = re.fullmatch(r"/dev/(pts/|ttys)\d+", os.path.realpath(device))
        super().__init__(name, bool(pseudo_terminal))
        self._device = device
        self._baud = baud or DEFAULT_BAUD
        if baud:
            self.bytes_per_s = PACED_SHARE * baud / 10
        self._connect()

    def _connect(self) -> None:
        if not self._connections:
            # Two readers of one port would each get half of its bytes.
            port = serial.Serial(
                self._device, self._baud, timeout=0, write_timeout=0, exclusive=True
            )
            if hasattr(port, "set_buffer_size"):  # Windows starts with room for 44 ms
                port.set_buffer_size(rx_size=_BACKLOG_BYTES)
            self._connections.append(_Connection(port))


class TcpClientLink(_StreamLink):
    def __init__(self, name: str, address: tuple[str, int]) -> None:
        super().__init__(name, ipaddress.ip_address(address[0]).is_loopback)
        self._address = address
        self._dialling: socket.socket | None = None

    def _connect(self) -> None:
        if self._connections:
            return
        if self._dialling is None:
            self._dialling = socket.socket()
            self._dialling.setblocking(False)
            self._dialling.connect_ex(self._address)
        if any(select.select([], [self._dialling], [self._dialling], 0)):
            dialled, self._dialling = self._dialling, None
            if code := dialled.getsockopt(socket.SOL_SOCKET, socket.SO_ERROR):
                dialled.close()
                raise OSError(code, "nothing answers there")
            self._adopt(dialled)

    def close(self) -> None:
        super().close()
        if self._dialling:
            self._dialling.close()


class TcpServerLink(_StreamLink):
    def __init__(self, name: str, address: tuple[str, int]) -> None:
        super().__init__(name, ipaddress.ip_address(address[0]).is_loopback)
        self._listener = socket.create_server(address)
        self._listener.setblocking(False)

    def _connect(self) -> None:
        with contextlib.suppress(BlockingIOError):
            self._adopt(self._listener.accept()[0])
        if len(self._connections) > _MAX_CONNECTIONS:
            self._connections.pop(0).port.close()

    def close(self) -> None:
        super().close()
        self._listener.close()


def open_link(name: str) -> Link:
    """From pymavlink's spelling. An empty host means loopback."""
    try:
        if network := re.fullmatch(r"(udpin|udp|udpout|tcp|tcpin):([^:]*):(\d{1,5})", name):
            scheme, host, port = network.groups()
            listens = scheme in ("udpin", "udp", "tcpin")
            require_between("the port", int(port), 0 if listens else 1, 65535)
            address = (socket.gethostbyname(host or "127.0.0.1"), int(port))
            if scheme.startswith("udp"):
                return UdpLink(name, address, listens)
            return TcpServerLink(name, address) if listens else TcpClientLink(name, address)
        if device := re.fullmatch(_DEVICE, name):
            return SerialLink(name, device[1], int(device[2]) if device[2] else None)
    except (OSError, ValueError) as error:
        raise InputError(f"{name}: the link cannot be opened: {_cause(error)}") from error
    raise InputError(f"{name!r} is not a link; write {_SPELLING}")


def _cause(error: Exception) -> str:
    """`os.strerror` does not know Windows' socket errors, so their own words are used."""
    if isinstance(error, serial.SerialException) and error.errno:
        taken = error.errno == errno.EAGAIN
        return "another program is using it" if taken else os.strerror(error.errno)
    return getattr(error, "strerror", None) or str(error)


def serial_ports() -> list[tuple[str, str]]:
    """The device and description of each serial port on this machine."""
    from serial.tools.list_ports import comports

    return [(port.device, port.description) for port in sorted(comports())]
