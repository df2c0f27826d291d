"""Sorts the numbers in its clients' segments, which a GPU reads and writes with no copy between.

Usage: python server.py SOCKET [DEVICE]. A client sends the name of a segment, and waits for a line.
"""

import socketserver
import sys

import cuseal

DEVICE = sys.argv[2] if len(sys.argv) > 2 else "auto"


class Sorter(socketserver.StreamRequestHandler):
    def handle(self) -> None:
        name = self.rfile.readline(256).decode().strip()
        with cuseal.SharedMemory(name, device=DEVICE) as segment:
            numbers = segment.numpy("int32")
            cuseal.sort(numbers, out=numbers, device=DEVICE)
        self.wfile.write(b"done\n")


with socketserver.UnixStreamServer(sys.argv[1], Sorter) as server:
    print("Listening on", sys.argv[1], flush=True)
    server.serve_forever()
