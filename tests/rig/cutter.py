#!/usr/bin/env python3
"""Stands between libpq and PostgreSQL, and cuts one connection.

usage: cutter.py SOCKET SERVER-SOCKET before|after WORDS

The first request that has WORDS is never sent, or is sent and its answer dropped. It prints "cut" when it has.
"""
import select
import socket
import sys
import threading

own, upstream, when, words = sys.argv[1:]
armed = threading.Semaphore(1)


def relay(client: socket.socket) -> None:
    with client, socket.socket(socket.AF_UNIX) as server:
        server.connect(upstream)
        while True:
            source = select.select([client, server], [], [])[0][0]
            data = source.recv(65536)
            if not data:
                return
            if source is client and words.encode() in data and armed.acquire(blocking=False):
                if when == "after":
                    server.sendall(data)
                    server.recv(65536)
                print("cut", flush=True)
                return
            (server if source is client else client).sendall(data)


with socket.socket(socket.AF_UNIX) as listener:
    listener.bind(own)
    listener.listen()
    while True:
        threading.Thread(target=relay, args=(listener.accept()[0],), daemon=True).start()
