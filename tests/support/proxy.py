"""A loopback HTTP proxy that tunnels to one fixed address, and notes what it was asked for."""

import select
import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Proxy(ThreadingHTTPServer):
    def __init__(self, destination):
        super().__init__(("127.0.0.1", 0), Tunnel)
        self.destination, self.asked_for, self.url = destination, [], f"http://127.0.0.1:{self.server_port}"

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class Tunnel(BaseHTTPRequestHandler):
    def do_CONNECT(self):
        self.server.asked_for.append(self.path)
        with socket.create_connection(self.server.destination) as upstream:
            self.send_response(200)
            self.end_headers()
            across = {self.connection: upstream, upstream: self.connection}
            while chunk := (source := select.select(list(across), [], [])[0][0]).recv(65536):
                across[source].sendall(chunk)

    def log_message(self, *_):
        pass
