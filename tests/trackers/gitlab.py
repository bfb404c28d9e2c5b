"""GitLab, with the project acme/shop, which is number 1, and its fork bot/shop."""
import re

from world import PEOPLE, TOKEN, WRITERS, Answer, World, precise, route, seconds_of, stamp

PROJECT = '/api/v4/projects/(?:1|acme%2Fshop)'
ISSUE = PROJECT + r'/issues/(\d+)'
PULL = PROJECT + r'/merge_requests/(\d+)'
EVENTS = {'title': '<p>changed title from <code>a</code> to <code>b</code></p>', 'body': 'changed the description',
          'push': 'added 1 commit\n\n<ul><li>0a1b2c3 - More</li></ul>', 'block': 'marked this issue as blocked by #1',
          'approved': 'approved this merge request', 'changes': 'requested changes'}


def user(name):
    return {'id': PEOPLE[name], 'username': name, 'name': name.title(), 'state': 'active'}


class GitLab(World):
    def error(self, status, message='404 Not found'):
        return Answer(404 if status == 410 else status, {'message': message})

    def limit(self, form, wait):
        return Answer(429, 'Retry later\n', {'Retry-After': str(wait)})

    def serve(self, request):
        if 'expired' in self.traits:
            return Answer(401, {'error': 'invalid_token', 'error_description': 'Token is expired.'})
        return self.dispatch(request) if request.headers['PRIVATE-TOKEN'] == TOKEN else self.error(
            401, '401 Unauthorized')

    def obey(self, it, text):
        """A line that starts with a slash is a command."""
        if re.search(r'^/close\b', text.replace('\r', ''), re.M):
            it.state = 'done'

    def show(self, it):
        state = {'open': 'opened', 'merged': 'merged'}.get(it.state, 'closed')
        json = {
            'id': it.number + 500, 'iid': it.number, 'project_id': 1, 'title': it.title, 'description': it.body or None,
            'state': state, 'labels': it.labels, 'author': user(it.by), 'updated_at': precise(it.updated), 'web_url':
            f'{self.url}/acme/shop/-/issues/{it.number}'}
        if not hasattr(it, 'branch'):
            return {**json, 'moved_to_id': 77 if it.moved else None, 'state': 'closed' if it.moved else state,
                    'confidential': 'confidential' in self.traits,
                    '_links': {'closed_as_duplicate_of': self.url if it.state == 'dropped' else None}}
        return {**json, 'web_url': f'{self.url}/acme/shop/-/merge_requests/{it.number}', 'sha': self.sha(it),
                'source_branch': it.branch, 'target_branch': it.base, 'source_project_id': 2 if it.fork else 1,
                'target_project_id': 1, 'draft': it.title.startswith('Draft:'), 'merge_commit_sha': None,
                'squash_commit_sha': it.merge_sha, 'has_conflicts': self.conflicts(it),
                'detailed_merge_status': 'conflict' if self.conflicts(it) else 'checking'}

    @route('GET', '/api/v4/user')
    def me(self, request):
        return Answer(200, user('bot'))

    @route('GET', PROJECT)
    def project(self, request):
        path = 'acme/store' if 'renamed' in self.traits else 'acme/shop'
        return Answer(200, {'id': 1, 'path_with_namespace': path, 'issues_enabled': True,
                            'visibility': 'public' if 'public' in self.traits else 'private'})

    @route('GET', '/api/v4/projects/bot%2Fshop')
    def fork(self, request):
        return Answer(200, {'id': 2, 'path_with_namespace': 'bot/shop'})

    @route('GET', PROJECT + '/labels')
    def all_labels(self, request):
        return self.linked_page(request, self.labels, lambda name: {'name': name}, 20)

    @route('GET', PROJECT + r'/members/all/(\d+)')
    def member(self, request, id):
        name = next(name for name in PEOPLE if PEOPLE[name] == int(id))
        return Answer(200, {**user(name), 'access_level': 30 if name in WRITERS else 20})

    @route('GET', PROJECT + '/issues')
    def listing(self, request):
        since = seconds_of(request.query.get('updated_after', stamp(0)))
        found = [it for it in self.issues.values() if not it.deleted and it.updated >= since and
                 (it.state == 'open' or request.query.get('state') != 'opened')]
        return self.linked_page(request, sorted(found, key=lambda it: -it.updated), self.show, 20)

    @route('GET', ISSUE)
    def one(self, request, id):
        return Answer(200, self.show(self.issue(id)))

    @route('PUT', ISSUE)
    def change(self, request, id):
        for name in request.body.get('add_labels', []):
            self.do_label(id, name, 'bot')
        for name in request.body.get('remove_labels', []):
            self.do_unlabel(id, name, 'bot')
        if 'state_event' in request.body:
            self.do_close(id, {'close': 'done', 'reopen': 'open'}[request.body['state_event']], 'bot')
        return self.one(request, id)

    def notes_of(self, event):
        def note(offset, body, system=False, **more):
            return [{
                'id': event.id * 3 + offset, 'body': body, 'system': system, 'author': user(event.by), 'created_at':
                precise(event.at), 'internal': str(body).startswith('Internal'), **more}] * bool(body)
        if event.kind == 'comment':
            return note(0, event.body)
        if event.kind != 'review':
            return note(0, EVENTS.get(event.kind), True)
        if event.verdict == 'pending':
            return []
        position = {'new_path': event.path, 'new_line': event.line, 'old_line': None}
        return note(0, event.note, position=position) + note(1, event.body) + note(2, EVENTS.get(event.verdict), True)

    @route('GET', PROJECT + r'/(?:issues|merge_requests)/(\d+)/notes')
    def notes(self, request, id):
        notes = [note for event in self.issue(id).events for note in self.notes_of(event)]
        return self.linked_page(request, notes if request.query.get('sort') == 'asc' else notes[::-1], dict, 20)

    @route('POST', PROJECT + r'/(?:issues|merge_requests)/(\d+)/notes')
    def comment(self, request, id):
        self.do_comment(id, request.body['body'], 'bot')
        self.obey(self.issue(id), request.body['body'])
        return Answer(201, self.notes_of(self.issue(id).events[-1])[0])

    @route('GET', ISSUE + '/resource_label_events')
    def label_events(self, request, id):
        return self.linked_page(request, self.events(self.issue(id), 'label', 'unlabel'), lambda event: {
            'id': event.id, 'user': user(event.by), 'created_at': precise(event.at), 'label': {'name': event.name},
            'action': 'add' if event.kind == 'label' else 'remove'}, 20)

    @route('GET', ISSUE + '/links')
    def blockers(self, request, id):
        issue = self.issue(id)
        blocked = [{**self.show(it), 'link_type': 'blocks'} for it in self.issues.values() if issue in it.blockers]
        return Answer(
            200, blocked + [{**self.show(it), 'link_type': 'is_blocked_by', 'project_id': 7 if it.moved else 1}
                            for it in issue.blockers])

    @route('GET', PROJECT + '/merge_requests')
    def find(self, request):
        found = [pull for pull in reversed(self.pulls.values()) if pull.branch == request.query['source_branch']]
        return self.linked_page(request, found, self.show, 20)

    @route('POST', '/api/v4/projects/(acme|bot)%2Fshop/merge_requests')
    def open(self, request, owner):
        asked = request.body
        if not self.head(asked['source_branch']) or owner == 'bot' and asked.get('target_project_id') != 1:
            return self.error(400, {'source_branch': ['does not exist']})
        pull = self.open_pull(asked['title'], asked['description'], asked['source_branch'], asked['target_branch'],
                              False, 'bot/shop' * (owner == 'bot'))
        if not pull:
            return self.error(409, ['Another open merge request already exists for this source branch'])
        self.obey(pull, pull.body)
        return Answer(201, self.show(pull))

    @route('GET', PULL)
    def pull(self, request, id):
        pipelines = [{
            'id': check.id, 'project_id': 1, 'sha': check.sha, 'ref': self.issue(id).branch, 'web_url': self.url,
            'status': {'passed': 'success', 'failed': 'failed', 'pending': 'running'}.get(check.state, check.state)}
                     for check in self.checks]
        return Answer(200, {**self.show(self.issue(id)), 'head_pipeline': pipelines[-1] if pipelines else None})

    @route('PUT', PULL)
    def change_pull(self, request, id):
        names = {'title': 'title', 'description': 'body', 'target_branch': 'base'}
        vars(self.issue(id)).update({names[key]: value for key, value in request.body.items()})
        self.obey(self.issue(id), self.issue(id).body)
        return self.pull(request, id)

    @route('PUT', PULL + '/merge')
    def merge(self, request, id):
        pull = self.issue(id)
        if 'no-merge' in self.traits:
            return self.error(401, '401 Unauthorized')
        if pull.state != 'open' or self.show(pull)['draft'] or self.conflicts(pull):
            return self.error(405, '405 Method Not Allowed')
        if request.body['sha'] != self.sha(pull):
            return self.error(409, 'SHA does not match HEAD of source branch')
        self.do_merge(id)
        return self.pull(request, id)

    def verdicts(self, id):
        return {event.by: event for event in self.events(self.issue(id), 'review') if event.verdict in EVENTS}.values()

    @route('GET', PULL + '/approvals')
    def approvals(self, request, id):
        return Answer(
            200,
            {'approved_by': [{'user': user(event.by)} for event in self.verdicts(id) if event.verdict == 'approved']})

    @route('GET', PULL + '/reviewers')
    def reviewers(self, request, id):
        return Answer(200, [{
            'user': user(event.by), 'state': 'approved' if event.verdict == 'approved' else 'requested_changes',
            'created_at': precise(self.issue(id).created)} for event in self.verdicts(id)])

    @route('GET', PROJECT + r'/pipelines/(\d+)/jobs')
    def jobs(self, request, id):
        """With the trait child, the job is in a pipeline that this one triggers, whose number is a million more."""
        job = {'id': int(id) % 1000000, 'name': 'test', 'allow_failure': False, 'failure_reason': 'script_failure'}
        return Answer(200, [] if 'child' in self.traits and int(id) < 1000000 else [job])

    @route('GET', PROJECT + r'/pipelines/(\d+)/bridges')
    def bridges(self, request, id):
        child = {'id': int(id) + 1000000, 'project_id': 1, 'status': 'failed'}
        bridge = {'id': 5, 'name': 'trigger', 'allow_failure': False, 'downstream_pipeline': child}
        return Answer(200, [bridge] if 'child' in self.traits and int(id) < 1000000 else [])

    @route('GET', PROJECT + r'/jobs/(\d+)/trace')
    def trace(self, request, id):
        return Answer(200, next(check.output for check in self.checks if check.id == int(id)))
