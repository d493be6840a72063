"""A loopback proxy, of HTTP and of SOCKS 5, that tunnels to one fixed address, and notes what it was asked for."""

import select
import socket
import threading
from socketserver import StreamRequestHandler, ThreadingTCPServer


class Proxy(ThreadingTCPServer):
    daemon_threads = True

    def __init__(self, destination, scheme="http"):
        super().__init__(("127.0.0.1", 0), Tunnel)
        self.destination, self.asked_for, self.scheme = destination, [], scheme
        self.url = f"{scheme}://127.0.0.1:{self.server_address[1]}"

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class Tunnel(StreamRequestHandler):
    def handle(self):
        self.server.asked_for.append(self.connect() if self.server.scheme == "http" else self.socks())
        with socket.create_connection(self.server.destination) as upstream:
            across = {self.connection: upstream, upstream: self.connection}
            while chunk := (source := select.select(list(across), [], [])[0][0]).recv(65536):
                across[source].sendall(chunk)

    def connect(self):
        method, target, _ = self.rfile.readline().decode().split()
        assert method == "CONNECT"
        while self.rfile.readline().strip():
            pass
        self.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
        return target

    def socks(self):
        """RFC 1928, without authentication."""
        _version, methods = self.rfile.read(2)
        self.rfile.read(methods)
        self.wfile.write(b"\x05\x00")
        is_name = self.rfile.read(4)[3] == 3
        host = self.rfile.read(self.rfile.read(1)[0]).decode() if is_name else socket.inet_ntoa(self.rfile.read(4))
        port = int.from_bytes(self.rfile.read(2), "big")
        self.wfile.write(b"\x05\x00\x00\x01" + bytes(6))
        return f"{host}:{port}"
