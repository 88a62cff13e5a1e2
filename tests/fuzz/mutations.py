"""Ways to spoil an input. Each takes a `random.Random` first, and leaves its argument alone."""

import json
import re

WORDS = [
    *("", " ", "0", "-1", "1", "2", "7", "1.5", "1e308", "1e999", "nan", "inf", "-0", "1_0"),
    *("4294967296", "9" * 30, "9" * 400, "9" * 5000, "0x" + "f" * 5000, "\u0663", "\u00b2"),
    *("true", "[]", "{}", '""', '"', "'", "\\", "\0", "\x1b[2J", "\ufeff", "\u202e", "熔岩"),
    *("\udc80", "\ud800", "%s", "{0}", ":", ",", "=", ">=", "~=", "===", "*", "#", "$", "x" * 300),
]
VALUES = [
    *(None, True, False, 0, -1, 1, 2, 13, 1000, 2**31, 2**63, 10**400, 0.5, -0.5, 1e308, 5e-324),
    *([], {}, [[]], [None], [0], [""], [{}], {"": None}, {"$": "inf"}, {"$": "nan"}),
    *({"$": "mapping", "items": [[1, 2]]}, float("nan"), "1/0", "a:b", *WORDS),
]
_TOKEN = re.compile(r"[\w.+-]+|\s+|.", re.DOTALL)
_QUOTED = re.compile(r'"([^"\n]*)"')


def of_bytes(random, data):
    data = bytearray(data)
    for _ in range(random.randint(1, 3)):
        at = random.randrange(len(data) + 1)
        new = random.choice([b"", b"\0", b"\xff" * 4, random.randbytes(1), random.randbytes(2)])
        data[at : at + random.choice([len(new)] * 8 + [1, len(data)])] = new
    return bytes(data)


def of_text(random, text):
    """Changes a quoted value, a token or a line. Most results are still well formed."""
    values, lines, tokens = list(_QUOTED.finditer(text)), text.split("\n"), _TOKEN.findall(text)
    way = random.random()
    if way < 0.5 and values:
        old, new = random.choice(values), random.choice([*WORDS, *(each[1] for each in values)])
        return text[: old.start(1)] + new + text[old.end(1) :]
    if way < 0.65 or not tokens:
        lines[random.randrange(len(lines))] = random.choice(
            ["", "\n".join(random.choices(lines, k=2))]
        )
        return "\n".join(lines)
    tokens[random.randrange(len(tokens))] = random.choice(random.choice([WORDS, tokens]))
    return "".join(tokens)


def of_file(random, data):
    if random.random() < 0.1:
        return of_bytes(random, data)
    text = data.decode()
    for _ in range(random.choice([1, 1, 2, 3])):
        text = of_text(random, text)
    return text.encode(errors="replace")


def of_data(random, data):
    """Replaces, drops or repeats parts of JSON data. Each field is as likely as another."""
    data = json.loads(json.dumps(data))
    fields = {}
    _collect(data, (), fields)
    for _ in range(random.choice([1, 1, 1, 2, 3])):
        alike = random.choice(list(fields.values()))
        (holder, key), way = random.choice(alike), random.random()
        try:
            if way < 0.1:
                del holder[key]
            elif way < 0.2 and isinstance(holder, list):
                holder.append(_copy(holder[key]))
            elif way < 0.2:
                holder[random.choice(WORDS)] = holder.pop(key)
            elif way < 0.35:
                other, its_key = random.choice(alike)
                holder[key] = _copy(other[its_key])
            elif way < 0.7:
                same = [each for each in VALUES if type(each) is type(holder[key])]
                holder[key] = _copy(random.choice(same))
            else:
                holder[key] = _copy(random.choice(VALUES))
        except LookupError:
            continue  # An earlier change dropped it.
    return data


def _copy(value):
    return json.loads(json.dumps(value))


def _collect(holder, path, fields):
    for key in holder if isinstance(holder, dict) else range(len(holder)):
        field = (*path, key if isinstance(key, str) else 0)
        fields.setdefault(field, []).append((holder, key))
        if isinstance(holder[key], dict | list):
            _collect(holder[key], field, fields)
