"""Linear, with the team ENG."""
import time
import uuid

from selection import execute
from world import PEOPLE, TOKEN, WRITERS, Answer, World, precise, route, seconds_of, stamp

STATES = {'open': 'unstarted', 'done': 'completed', 'dropped': 'canceled'}


def user(name):
    return {
        'id': f'id-{name}', 'email': f'{name}@example.com', 'active': True, 'guest': name not in WRITERS, 'app': False}


def label(name):
    return {'id': f'label-{name}', 'name': name}


def failure(status, code, message, **more):
    return Answer(status, {'data': None, 'errors': [{'message': message, 'extensions': {'code': code, **more}}]})


def connection(items, show=lambda item: item):
    def page(first=50, after=None, **_):
        start = int(after or 0)
        end = start + min(first, 250)
        return {
            'nodes': [show(item) for item in items[start:end]], 'pageInfo':
            {'hasNextPage': end < len(items), 'endCursor': str(end)}}
    return page


class Linear(World):
    def error(self, status):
        return failure(200, 'INPUT_ERROR', 'Entity not found: Issue', userError=True)

    def limit(self, form, wait):
        answer = failure(429 if form == '429' else 400, 'RATELIMITED', 'Rate limit exceeded')
        answer.headers['X-RateLimit-Requests-Reset'] = str((int(time.time()) + wait) * 1000)
        return answer

    def serve(self, request):
        if request.path != '/graphql':
            return Answer(404, 'Not Found')
        if request.headers['Authorization'] not in (TOKEN, 'Bearer lin_oauth_' + TOKEN) or 'expired' in self.traits:
            return failure(400, 'AUTHENTICATION_ERROR', 'Authentication required, not authenticated')
        return self.dispatch(request)

    def id_of(self, issue):
        return f'00000000-0000-4000-8000-{issue.number:012}'

    def show_change(self, event):
        return {'createdAt': precise(event.at), 'actor': None if 'automation' in self.traits else user(event.by),
                'addedLabelIds': [label(event.name)['id']] if event.kind == 'label' else None,
                'toTitle': 'New' if event.kind == 'title' else None, 'updatedDescription': event.kind == 'body',
                'descriptionUpdatedBy': [user(event.by)] if event.kind == 'body' else None}

    def show(self, it):
        key = 'OPS' if it.moved else 'ENG'
        changes = [
            event for event in self.events(it, 'label', 'unlabel', 'title', 'body')
            if not getattr(event, 'first', False)]
        return {
            'id':
            self.id_of(it), 'identifier':
            f'{key}-{it.number}', 'url':
            f'{self.url}/acme/issue/{key}-{it.number}', 'title':
            it.title, 'description':
            it.body or None, 'priority':
            int(it.priority or 0), 'team': {'key': key}, 'state': {'type': STATES[it.state]}, 'archivedAt':
            None, 'trashed':
            None, 'creator':
            user(it.by), 'createdAt':
            precise(it.created), 'updatedAt':
            precise(it.updated), 'labels':
            connection(it.labels, label), 'history':
            connection(changes[::-1], self.show_change), 'inverseRelations':
            connection(it.blockers, lambda other: {'type': 'blocks', 'issue': self.show(other)}), 'comments':
            connection(
                self.events(it, 'comment')[::-1], lambda event: {
                    'id': event.mark or str(uuid.UUID(int=event.id, version=4)), 'body': event.body, 'createdAt':
                    precise(event.at), 'user': user(event.by)})}

    def listing(self, filter, **paging):
        since = seconds_of(filter.get('updatedAt', {}).get('gte', stamp(0)))
        unwanted = filter.get('state', {}).get('type', {}).get('nin', [])
        found = [it for it in self.issues.values() if not it.deleted and not it.moved and it.updated >= since and
                 STATES[it.state] not in unwanted and filter['team']['id']['eq'] == 'team-1']
        return connection(sorted(found, key=lambda it: -it.updated), self.show)(**paging)

    def teams(self, filter, **paging):
        states = [{'id': state, 'type': kind, 'position': 1} for state, kind in STATES.items()]
        team = {'id': 'team-1', 'states': connection([{'id': 'released', 'type': 'completed', 'position': 2}] + states)}
        return connection([team] * (filter['key']['eqIgnoreCase'].upper() == 'ENG'))(**paging)

    def users(self, filter, **paging):
        return connection([user(name) for name in PEOPLE if user(name)['id'] == filter['id']['eq']])(**paging)

    def comment(self, input):
        if any(event.mark == input['id'] for event in self.events(self.issue(input['issueId']), 'comment')):
            raise failure(200, 'INPUT_ERROR', 'conflict on insert of Comment', userError=True)
        if 'unsuccessful' not in self.traits:
            self.do_comment(input['issueId'], input['body'], 'bot', mark=input['id'])
        return {'success': 'unsuccessful' not in self.traits}

    def change(self, id, input):
        for key, verb, known in ('addedLabelIds', self.do_label, self.labels), ('removedLabelIds', self.do_unlabel,
                                                                                self.issue(id).labels):
            for name in (one.removeprefix('label-') for one in input.get(key, [])):
                if name not in known:
                    raise failure(200, 'INPUT_ERROR', f'No label {name} there', userError=True)
                verb(id, name, 'bot')
        if 'stateId' in input:
            self.do_close(id, input['stateId'], 'bot')
        return {'success': True}

    def create_label(self, input):
        if input['name'] in self.labels:
            raise failure(200, 'INPUT_ERROR', 'duplicate label name', userError=True)
        self.labels.append(input['name'])
        return {'success': True, 'issueLabel': label(input['name'])}

    def attach(self, input):
        self.issue(input['issueId']).links[input['url']] = input['title']
        return {'success': True}

    @route('POST', '/graphql')
    def graphql(self, request):
        root = {'viewer': user('bot'), 'teams': self.teams, 'users': self.users, 'issues': self.listing,
                'issue': lambda id: self.show(self.issue(id)), 'issueLabels': connection(self.labels, label),
                'commentCreate': self.comment, 'issueUpdate': self.change, 'issueLabelCreate': self.create_label,
                'attachmentCreate': self.attach}
        return Answer(200, {'data': execute(request.body['query'], request.body['variables'], root)})
