"""Makes one connection after another."""

import contextlib
import logging
import selectors
import socket
import ssl
import threading
import time

from ._backlog import Backlog, Rejection, RelayError
from ._commands import Commands
from ._lines import read_fields

_LOG = logging.getLogger("relay_client")
_SILENCE = 30.0
_MAX_BACKOFF = 5.0
_MAX_LINE_BYTES = 16 << 20
_PIECE_BYTES = 64 << 10


class Wire:
    """A socket that one thread reads while another writes. TLS takes one call at a time, so they wait outside it."""

    def __init__(self, connected: socket.socket) -> None:
        connected.setblocking(False)
        self._socket = connected
        self._lock = threading.Lock()
        self._unread = bytearray()

    def read_line(self) -> str:
        """Returns the next line. A TimeoutError loses nothing."""
        while (end := self._unread.find(b"\n")) < 0:
            if len(self._unread) > _MAX_LINE_BYTES:
                raise ConnectionError("its line is too long")
            try:
                with self._lock:
                    piece = self._socket.recv(_PIECE_BYTES)
            except (BlockingIOError, ssl.SSLWantReadError, ssl.SSLWantWriteError) as wait:
                if not self._await(isinstance(wait, ssl.SSLWantWriteError)):
                    raise TimeoutError("it is silent") from None
                continue
            if not piece:
                raise ConnectionError("it closed the connection")
            self._unread += piece
        line = self._unread[:end].decode(errors="replace").strip("\r")
        del self._unread[: end + 1]
        return line

    def write(self, text: bytes) -> None:
        rest = memoryview(text)
        while rest:
            try:
                with self._lock:
                    rest = rest[self._socket.send(rest[:_PIECE_BYTES]) :]
            except (BlockingIOError, ssl.SSLWantWriteError):
                self._await(writing=True)
            except ssl.SSLWantReadError:
                time.sleep(0.01)

    def hang_up(self) -> None:
        with self._lock, contextlib.suppress(OSError):
            # The socket's own, since the one of TLS would let later writes go out in the clear.
            socket.socket.shutdown(self._socket, socket.SHUT_RDWR)

    def _await(self, writing: bool) -> bool:
        with selectors.DefaultSelector() as selector:
            selector.register(self._socket, selectors.EVENT_WRITE if writing else selectors.EVENT_READ)
            return bool(selector.select(_SILENCE))


class Connections:
    """Its thread connects and reads, and a second one for each connection writes."""

    def __init__(
        self, address: tuple[str, int], tls: ssl.SSLContext | None, login: bytes, backlog: Backlog, commands: Commands
    ) -> None:
        self._address = address
        self._tls = tls
        self._login = login
        self._backlog = backlog
        self._commands = commands
        self._wire: Wire | None = None
        threading.Thread(target=self._run, name="relay-publisher", daemon=True).start()

    def close(self) -> None:
        self._backlog.fail("the publisher is closed")
        if self._wire:
            self._wire.hang_up()

    def _run(self) -> None:
        backoff = 0.0
        while not self._backlog.failed.wait(backoff):
            before = self._backlog.connection
            try:
                with self._connect() as connected:
                    self._wire = Wire(connected)
                    self._converse(self._wire)
            except (RelayError, ssl.SSLCertVerificationError) as cause:
                self._backlog.fail(str(cause))
            except OSError as cause:
                self._backlog.disconnected(f"{self._address[0]}:{self._address[1]}: {cause}")
            except Exception as cause:
                self._backlog.fail(f"the publisher has failed: {cause!r}")
            backoff = min(max(0.05, 2 * backoff), _MAX_BACKOFF) if self._backlog.connection == before else 0.05

    def _connect(self) -> socket.socket:
        plain = socket.create_connection(self._address, _SILENCE)
        plain.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        return self._tls.wrap_socket(plain, server_hostname=self._address[0]) if self._tls else plain

    def _converse(self, wire: Wire) -> None:
        wire.write(self._login)
        connection = self._backlog.resume(self._resume_after(wire.read_line()))
        self._commands.announce(connection)
        writer = threading.Thread(target=self._write, args=(wire, connection), daemon=True)
        writer.start()
        try:
            while not self._backlog.failed.is_set():
                awaited = self._backlog.awaits_relay()
                try:
                    line = wire.read_line()
                except TimeoutError:
                    if awaited:
                        raise
                    # A relay that has gone without a word shows when this gets no answer.
                    self._backlog.say(connection, self._login)
                else:
                    self._take(line, connection)
        finally:
            self._backlog.disconnected("the connection was lost")
            wire.hang_up()
            writer.join()

    def _resume_after(self, line: str) -> int:
        welcome = read_fields(line)
        after = welcome.get("resumeAfter")
        if welcome.get("S") != 0:
            # A relay that is stopping refuses a login too, so only the first refusal is final.
            refusal = f"the login was refused: {welcome.get('M')!s}"
            raise ConnectionError(refusal) if self._backlog.connection else RelayError(refusal)
        if not isinstance(after, int):
            raise RelayError("the relay cannot resume a stream, so rows could be lost or repeated")
        return after

    def _take(self, line: str, connection: int) -> None:
        try:
            fields = read_fields(line)
        except (ValueError, OverflowError) as cause:
            _LOG.warning("A line from the relay cannot be read: %r", cause)
            return
        number = fields.get("Q")
        if line.startswith("E"):
            self._commands.run(fields, connection)
        elif isinstance(number, int):
            if fields["S"] != 0 and number > 0:
                self._backlog.refused(Rejection(number, str(fields["M"])))
            elif fields["S"] != 0:
                _LOG.warning("The relay refused a command or a response: %s", fields["M"])
            self._backlog.confirm(number)

    def _write(self, wire: Wire, connection: int) -> None:
        try:
            while text := self._backlog.take(connection):
                wire.write(text)
        except OSError:
            wire.hang_up()
