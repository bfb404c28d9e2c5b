"""A way through to a real Gitea, so that its exchanges can be logged and spoiled, and a test's verbs done there.

GITEA_URL and GITEA_TOKEN are those of an administrator. The accounts bot, alice and mallory must exist.
"""
import base64
import json
import os
import time
from http.client import HTTPConnection
from urllib.parse import urlsplit

from world import WRITERS, Answer, stamp


def exchange(method, target, body, headers):
    connection = HTTPConnection(urlsplit(os.environ['GITEA_URL']).netloc)
    connection.request(method, target, None if body is None else json.dumps(body),
                       {'Content-Type': 'application/json', **headers})
    reply = connection.getresponse()
    text = reply.read().decode()
    kept = {name: reply.headers[name] for name in ('Link', 'X-Total-Count', 'Location') if name in reply.headers}
    return Answer(reply.status,
                  json.loads(text) if text and 'json' in reply.headers.get('Content-Type', '') else text, kept)


def call(method, path, body=None, by=None):
    answer = exchange(method, '/api/v1' + path, body,
                      {'Authorization': 'token ' + os.environ['GITEA_TOKEN'], **({'Sudo': by} if by else {})})
    assert answer.status < 300, (method, path, answer.status, answer.body)
    return answer.body


class Gitea:
    def __init__(self, url, elsewhere):
        self.repo, self.labels = None, {}

    def serve(self, request):
        return exchange(request.method, request.target, request.body,
                        {'Authorization': request.headers['Authorization']})

    def do_project(self):
        """Make a repository in the organisation acme, which has the label billhook, and give its name."""
        made = call('POST', '/orgs/acme/repos', {'name': f'shop-{time.time_ns()}', 'auto_init': True})
        self.repo = '/repos/' + made['full_name']
        for name in WRITERS:
            call('PUT', f'{self.repo}/collaborators/{name}', {'permission': 'write'})
        self.labels = {label['name']: label['id'] for label in call('GET', '/orgs/acme/labels')}
        return made['full_name']

    def do_fork(self):
        """Fork it as bot, push billhook/7 there, and give the fork's name."""
        fork = call('POST', self.repo + '/forks', {}, 'bot')['full_name']
        call('POST', f'/repos/{fork}/contents/code.txt', {'content': 'MQo=', 'new_branch': 'billhook/7'}, 'bot')
        return fork

    def do_issue(self, title='Fix it', body='', by='alice', label='', count='1'):
        for _ in range(int(count)):
            made = call('POST', self.repo + '/issues',
                        {'title': title, 'body': body, 'labels': [self.labels[label]] if label else []}, by)
        return str(made['number'])

    def do_label(self, id, name='billhook', by='alice'):
        call('POST', f'{self.repo}/issues/{id}/labels', {'labels': [self.labels[name]]}, by)

    def do_unlabel(self, id, name='billhook', by='alice'):
        call('DELETE', f'{self.repo}/issues/{id}/labels/{self.labels[name]}', None, by)

    def do_edit(self, id, by, **parts):
        call('PATCH', f'{self.repo}/issues/{id}', parts, by)

    def do_comment(self, id, body, by='alice', count='1'):
        for _ in range(int(count)):
            call('POST', f'{self.repo}/issues/{id}/comments', {'body': body}, by)

    def do_close(self, id):
        self.do_edit(id, 'alice', state='closed')

    def do_delete(self, id):
        call('DELETE', f'{self.repo}/issues/{id}')

    def do_block(self, id, blocker):
        _, _, owner, name = self.repo.split('/')
        call('POST', f'{self.repo}/issues/{id}/dependencies', {'owner': owner, 'repo': name, 'index': int(blocker)})

    def do_age(self):
        """Gitea's times are whole seconds, so the next one is waited for."""
        time.sleep(1.01 - time.time() % 1)
        return stamp(time.time())

    def do_push(self, branch):
        exists = any(one['name'] == branch for one in call('GET', self.repo + '/branches'))
        path = f'more-{time.time_ns()}' if exists else 'code.txt'
        change = {'content': base64.b64encode(b'1\n2\n3\n4\n').decode(), 'branch' if exists else 'new_branch': branch}
        return call('POST', f'{self.repo}/contents/{path}', change, 'bot')['commit']['sha']

    def do_review(self, id, verdict, body='', by='alice', path='', line='0', note=''):
        events = {'approved': 'APPROVED', 'changes': 'REQUEST_CHANGES', 'comment': 'COMMENT', 'pending': 'PENDING'}
        comments = [{'path': path, 'new_position': int(line), 'body': note}] * bool(path)
        call('POST', f'{self.repo}/pulls/{id}/reviews', {'event': events[verdict], 'body': body, 'comments': comments},
             by)

    def do_check(self, id, state, output=''):
        sha = call('GET', f'{self.repo}/pulls/{id}')['head']['sha']
        state = {'passed': 'success', 'failed': 'failure'}.get(state, state)
        call('POST', f'{self.repo}/statuses/{sha}', {'context': 'test', 'state': state, 'description': output})

    def do_show(self, id):
        it = call('GET', f'{self.repo}/issues/{id}')
        comments = [comment['body'] for comment in call('GET', f'{self.repo}/issues/{id}/comments')]
        return json.dumps({
            'title': it['title'], 'body': it['body'], 'open': it['state'] == 'open', 'comments': comments, 'labels':
            [label['name'] for label in it['labels']]})

    def do_pulls(self):
        return ' '.join(str(pull['number']) for pull in reversed(call('GET', self.repo + '/pulls?state=all')))
