"""What a simulated tracker holds, and what people do there. Each service shows it through its own API."""
import hashlib
import itertools
import json
import re
import subprocess
import time
from datetime import datetime, timezone
from types import SimpleNamespace as Thing
from urllib.parse import unquote, urlencode

TOKEN = 'right-token-0123456789'
PEOPLE = {'bot': 1, 'alice': 2, 'mallory': 3}  # The token's account, a maintainer, and an outsider.
WRITERS = ('bot', 'alice')


class Answer(Exception):
    """A reply, returned or raised. A body that is a string goes out as it is."""

    def __init__(self, status, body=None, headers=None):
        self.status, self.body, self.headers = status, body, headers or {}


def stamp(seconds, form='%Y-%m-%dT%H:%M:%SZ'):
    return datetime.fromtimestamp(seconds, timezone.utc).strftime(form)


def precise(at):
    return stamp(at, '%Y-%m-%dT%H:%M:%S.%f')[:-3] + 'Z'


def seconds_of(text):
    return datetime.fromisoformat(text.replace('Z', '+00:00')).timestamp()


def route(method, pattern):
    def mark(function):
        function.route = method, re.compile(pattern)
        return function
    return mark


class World:
    """A method `do_VERB` is what a test gets by POST /_/VERB. An issue is known here by its number."""

    def __init__(self, url, elsewhere):
        self.url, self.elsewhere = url, elsewhere
        self.issues, self.ids, self.pulls, self.checks, self.heads = {}, {}, {}, [], {}
        self.labels = ['bug', 'billhook']
        self.numbers, self.serials = itertools.count(1), itertools.count(9000)
        self.git, self.traits = None, set()
        self.routes = [getattr(self, name) for name in dir(self) if hasattr(getattr(self, name), 'route')]

    def dispatch(self, request):
        for function in self.routes:
            method, pattern = function.route
            if method == request.method and (found := pattern.fullmatch(request.path)):
                return function(request, *map(unquote, found.groups()))
        raise self.error(404)

    def id_of(self, issue):
        return str(issue.number)

    def issue(self, id):
        found = self.ids.get(id) or self.pulls.get(id)
        if not found or found.deleted:
            raise self.error(410 if found else 404)
        return found

    def record(self, issue, kind, by, **more):
        issue.updated = time.time()
        issue.events.append(Thing(id=next(self.serials), kind=kind, by=by, at=issue.updated, **more))
        return issue.events[-1]

    def events(self, issue, *kinds):
        return [event for event in issue.events if event.kind in kinds]

    def linked_page(self, request, items, show, default=30):
        """One page, with a Link to the next."""
        size, page = min(int(request.query.get('per_page', default)), 100), int(request.query.get('page', 1))
        link = f'<{self.url}{request.path}?{urlencode({**request.query, "page": page + 1})}>; rel="next"'
        return Answer(200, [show(item) for item in items[(page - 1) * size:page * size]],
                      {'Link': link} if page * size < len(items) else {})

    def run_git(self, *arguments):
        return subprocess.run(['git', '-C', self.git, *arguments], capture_output=True, text=True).stdout.strip()

    def head(self, branch):
        return self.run_git('rev-parse', '-q', '--verify',
                            f'refs/heads/{branch}') if self.git else self.heads.get(branch)

    def sha(self, pull):
        if pull.state == 'open':
            pull.sha = self.head(pull.branch)
        return pull.sha

    def conflicts(self, pull):
        return 'conflict' in self.traits or bool(self.git) and 'CONFLICT' in self.run_git(
            'merge-tree', pull.base, pull.branch)

    def new(self, title, body, by, **more):
        return Thing(number=next(self.numbers), title=title, body=body, by=by, state='open', labels=[], events=[],
                     blockers=[], links={}, created=time.time(), updated=time.time(), deleted=False, moved=False,
                     **more)

    def open_pull(self, title, body, branch, base, draft, fork):
        """None if there is one already."""
        if any((pull.branch, pull.fork, pull.state) == (branch, fork, 'open') for pull in self.pulls.values()):
            return None
        pull = self.new(title, body, 'bot', branch=branch, base=base, draft=draft, fork=fork, sha=None, merge_sha=None)
        self.pulls[str(pull.number)] = pull
        return pull

    def do_trait(self, name):
        self.traits.add(name)

    def do_git(self, path):
        """Take branches from a bare repository, and merge there."""
        self.git = path

    def do_issue(self, title='Fix it', body='', by='alice', label='', priority='', count='1'):
        for _ in range(int(count)):
            issue = self.new(title, body, by, priority=priority)
            self.issues[issue.number] = self.ids[self.id_of(issue)] = issue
            if label:
                issue.labels.append(label)
                self.record(issue, 'label', by, name=label, before=[], first=True)
        return self.id_of(issue)

    def do_label(self, id, name='billhook', by='alice'):
        issue = self.issue(id)
        self.labels += [name] * (name not in self.labels)
        if name not in issue.labels:
            self.record(issue, 'label', by, name=name, before=list(issue.labels), first=False)
            issue.labels.append(name)

    def do_unlabel(self, id, name='billhook', by='alice'):
        issue = self.issue(id)
        self.record(issue, 'unlabel', by, name=name, before=list(issue.labels), first=False)
        issue.labels.remove(name)

    def do_edit(self, id, by, **parts):
        for part, text in parts.items():
            setattr(self.issue(id), part, text)
            self.record(self.issue(id), part, by)

    def do_comment(self, id, body, by='alice', count='1', mark=None):
        for _ in range(int(count)):
            self.record(self.issue(id), 'comment', by, body=body, mark=mark)

    def do_close(self, id, state='done', by='alice'):
        self.issue(id).state = state
        self.record(self.issue(id), 'state', by)

    def do_delete(self, id):
        self.issue(id).deleted = True

    def do_move(self, id):
        """To another project."""
        self.issue(id).moved = True

    def do_block(self, id, blocker):
        self.issue(id).blockers.append(self.issue(blocker))
        self.record(self.issue(id), 'block', 'alice')

    def do_age(self):
        """Make all that has happened a day old, and give a time since which nothing has."""
        for issue in self.issues.values():
            issue.created, issue.updated = issue.created - 86400, issue.updated - 86400
            for event in issue.events:
                event.at -= 86400
        return stamp(time.time() - 600)

    def do_push(self, branch):
        if not self.git:
            self.heads[branch] = hashlib.sha1(str(next(self.serials)).encode()).hexdigest()
        for pull in self.pulls.values():
            if pull.branch == branch:
                self.record(pull, 'push', 'bot')
        return self.head(branch)

    def do_review(self, id, verdict, body='', by='alice', path='', line='0', note=''):
        pull = self.issue(id)
        self.record(pull, 'review', by, verdict=verdict, body=body, sha=self.sha(pull), path=path, line=int(line),
                    note=note)

    def do_check(self, id, state, output='', workflow='1', noise=0):
        """Beside pending, passed and failed, the state may be one of the service's own. `noise` is in kB."""
        output = ('.' * 999 + '\n') * int(noise) + output
        self.checks.append(
            Thing(id=next(self.serials), sha=self.sha(self.issue(id)), state=state, output=output, workflow=workflow))

    def do_merge(self, id):
        """By squashing."""
        pull = self.issue(id)
        self.sha(pull)
        pull.state, pull.merge_sha = 'merged', 'e' * 40
        if self.git:
            tree = self.run_git('merge-tree', pull.base, pull.sha)
            pull.merge_sha = self.run_git('commit-tree', '-p', pull.base, '-m', pull.title, tree)
            self.run_git('update-ref', f'refs/heads/{pull.base}', pull.merge_sha)

    def do_show(self, id):
        it = self.issue(id)
        comments = [event.body for event in self.events(it, 'comment')]
        return json.dumps({'title': it.title, 'body': it.body, 'open': it.state == 'open', 'labels': it.labels,
                           'comments': comments, 'links': list(it.links), 'queued': hasattr(it, 'queued'),
                           'properties': [event.mark for event in self.events(it, 'comment')]})

    def do_pulls(self):
        return ' '.join(self.pulls)
