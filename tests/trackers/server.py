"""Serve each tracker on a loopback port of its own, and print a line "KIND URL" for each.

usage: server.py DIR

DIR/KIND.log gets a line for each request. DIR/elsewhere.log is that of one more origin, which must never see a token.
The file that TRACKER_EXCHANGES names gets each request and reply in full, for check-schemas.
"""
import json
import os
import ssl
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace
from urllib.parse import parse_qsl, urlsplit

from gitea import Gitea
from github import GitHub
from gitlab import GitLab
from jira import Jira
from linear import Linear
from world import Answer

LOCK = threading.Lock()


class Elsewhere:
    """A web site that is no tracker, and stores files."""

    def __init__(self, url, elsewhere):
        self.url, self.files = url, {}

    def serve(self, request):
        return Answer(200, self.files.get(request.path, '<html>Sign in</html>'))


def append(path, line):
    with open(path, 'ab', buffering=0) as file:
        file.write(f'{line}\n'.encode())


class Handler(BaseHTTPRequestHandler):
    protocol_version = 'HTTP/1.1'
    disable_nagle_algorithm = True

    def spoiled(self, request, fault):
        """The answer under a fault; None to hang up."""
        world, kind = self.server.world, fault['kind']
        if kind == 'limit':
            return world.limit(fault.get('form'), int(fault['wait']))
        if kind == 'redirect':
            return Answer(307, '', {'Location': self.server.elsewhere.url + request.target})
        if kind == 'reply':
            text = fault.get('body', '').replace('HEADERS', ' '.join(self.headers.values()))
            return Answer(int(fault['status']), text * int(fault.get('repeat', 1)))
        if kind == 'silence':
            return None
        answer = world.serve(request)
        if kind in ('link', 'circle'):
            answer.headers[
                'Link'] = f'<{self.server.elsewhere.url if kind == "link" else world.url}{request.target}>; rel="next"'
        return None if kind == 'lost' else answer

    def take_fault(self, text):
        """The first whose `on` is in the request, after `skip` such requests, for `times` of them."""
        for fault in self.server.faults:
            if fault.get('on', '') in text:
                fault['seen'] = fault.get('seen', 0) + 1
                if 0 < fault['seen'] - int(fault.get('skip', 0)) <= int(fault.get('times', 1)):
                    return fault

    def answer(self, text):
        server, parts = self.server, urlsplit(self.path)
        if parts.path.startswith('/_/'):
            arguments = dict(parse_qsl(text, keep_blank_values=True))
            if parts.path == '/_/fault':
                return Answer(200, server.faults.append(arguments)), None
            if parts.path == '/_/tls':
                server.tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
                return Answer(200, server.tls.load_cert_chain(**arguments)), None
            return Answer(200, getattr(server.world, 'do_' + parts.path[3:])(**arguments)), None
        request = SimpleNamespace(method=self.command, target=self.path, path=parts.path, headers=self.headers,
                                  query=dict(parse_qsl(parts.query)), body=json.loads(text) if text else None)
        fault = self.take_fault(f'{self.command} {self.path} {text}')
        try:
            answer = self.spoiled(request, fault) if fault else server.world.serve(request)
        except Answer as error:
            answer = error
        status = answer and answer.status
        append(f'{sys.argv[1]}/{server.kind}.log',
               f'{status} {self.command} {self.path} {time.time()} {self.headers.values()}')
        if 'TRACKER_EXCHANGES' in os.environ:
            append(os.environ['TRACKER_EXCHANGES'], json.dumps({
                'kind': server.kind, 'method': self.command, 'path': request.path, 'query': request.query,
                'body': request.body, 'status': None if fault else status, 'reply': None if fault else answer.body}))
        return answer, fault

    def respond(self):
        text = self.rfile.read(int(self.headers.get('Content-Length', 0))).decode()
        with LOCK:
            answer, fault = self.answer(text)
        if not answer:
            self.close_connection = True
            if fault['kind'] == 'silence':
                self.rfile.read()
            return
        plain = answer.body is None or isinstance(answer.body, str)
        body = ((answer.body or '') if plain else json.dumps(answer.body)).encode()
        self.send_response(answer.status)
        for name, value in {
                'Content-Type': 'text/plain' if plain else 'application/json', 'Content-Length': len(body),
                **answer.headers}.items():
            self.send_header(name, value)
        self.end_headers()
        try:
            self.wfile.write(body)
        except ConnectionError:
            self.close_connection = True

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = respond

    def log_message(self, *arguments):
        pass


class Server(ThreadingHTTPServer):
    tls = None

    def get_request(self):
        connection, address = super().get_request()
        return self.tls.wrap_socket(connection, server_side=True) if self.tls else connection, address


def main():
    elsewhere, lines = None, []
    for service in Elsewhere, GitHub, GitLab, Jira, Linear, Gitea:
        server = Server(('127.0.0.1', 0), Handler)
        url = f'http://127.0.0.1:{server.server_port}'
        server.kind, server.world, server.faults = service.__name__.lower(), service(url, elsewhere), []
        server.elsewhere = elsewhere = elsewhere or server.world
        open(f'{sys.argv[1]}/{server.kind}.log', 'w').close()
        threading.Thread(target=server.serve_forever).start()
        lines.append(f'{server.kind} {url}\n')
    print(''.join(lines), end='', flush=True)
    threading.Event().wait()


main()
