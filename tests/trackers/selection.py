"""Enough of GraphQL to give a query the fields that it selects, and no others."""
import json
import re


def execute(text, variables, root):
    """A field of `root`, or of what it gives, is a value, or a function of the field's arguments."""
    tokens = re.findall(r'"[^"]*"|\$?\w+|[^\s,]', text)[::-1]
    while tokens[-1] != '{':
        tokens.pop()

    def until(closer, item):
        tokens.pop()
        items = []
        while tokens[-1] != closer:
            items.append(item())
        tokens.pop()
        return items

    def pair():
        name, _ = tokens.pop(), tokens.pop()
        return name, value()

    def value():
        if tokens[-1] in '{[':
            return dict(until('}', pair)) if tokens[-1] == '{' else until(']', value)
        token = tokens.pop()
        if token.startswith('$'):
            return variables.get(token[1:])
        return json.loads(token) if re.match(r'["\d]|(true|false|null)$', token) else token

    def field():
        return tokens.pop(), dict(until(')', pair) if tokens[-1] == '(' else []), until(
            '}', field) if tokens[-1] == '{' else None

    def select(thing, fields):
        if thing is None or fields is None:
            return thing
        if isinstance(thing, list):
            return [select(item, fields) for item in thing]
        return {name: select(thing[name](**arguments) if callable(thing[name]) else thing[name], inner)
                for name, arguments, inner in fields}

    return select(root, until('}', field))
