"""Edits of JSON by its structure, which mostly leave it well formed but saying something else.

No key of any format is known here. The tag is the key that most objects begin with, and what
belongs in a place is learnt from the like places of the document and of its donors.
"""

import json
import re
from collections import Counter
from typing import NamedTuple

_WORD = re.compile(r"\w+")
_LONGEST_NAME = 80
_LARGEST_GRAFT = 1500


class Place(NamedTuple):
    holder: dict | list
    key: str | int
    field: tuple

    @property
    def value(self):
        return self.holder[self.key]

    def put(self, value):
        self.holder[self.key] = _copy(value)


class Places:
    """The places in some documents. A rare field is picked as often as a common one."""

    def __init__(self, tag, *documents):
        self.all, self.by_field = [], {}
        for document in documents:
            for place in _places(document, tag):
                self.add(place)

    def add(self, place):
        self.all.append(place)
        self.by_field.setdefault(place.field, []).append(place)

    def pick(self, random, test=lambda value: True, field=None):
        if field in self.by_field:
            return random.choice(self.by_field[field])
        fields = list(self.by_field.values())
        for _ in range(100):
            if test((place := random.choice(random.choice(fields))).value):
                return place
        raise LookupError("there is hardly any such place")


class Editor:
    """Makes edited copies of a document, from its own parts, those of `donors`, and `words`."""

    def __init__(self, document, words, donors=()):
        self._document, self._words = document, sorted(set(words))
        objects = (each.value for each in _places(document, None) if isinstance(each.value, dict))
        [(self._tag, _)] = Counter(next(iter(each)) for each in objects if each).most_common(1)
        self._stock = Places(self._tag, document, *donors)
        # A field that is seen with nodes of several kinds probably takes any of them.
        self._open_fields = {
            field
            for field, places in self._stock.by_field.items()
            if len({_kind(each.value, self._tag) for each in places} - {None}) > 2
        }
        self._loose = Places(self._tag)
        for place in self._stock.all:
            if place.field in self._open_fields and _is_small_node(place.value):
                self._loose.add(place._replace(field=(_kind(place.value, self._tag),)))

    def edited(self, random):
        """Makes edits of one family. The less one gets a file refused, the more of it are made."""
        family, most = random.choice(
            [
                ([self._graft, self._graft, self._wrap], 8),
                ([self._graft], 8),
                ([self._relabel, self._retarget, self._rename, self._rename_everywhere], 3),
                ([self._relabel, self._relabel, self._rename_everywhere], 2),
                ([self._swap, self._duplicate, self._drop, self._rekey, self._graft_anywhere], 2),
            ]
        )
        document, ways = _copy(self._document), random.choices(family, k=random.randint(1, most))
        for way in ways:
            try:
                way(random, Places(self._tag, document))
            except LookupError:
                continue  # The document has nothing that this edit applies to.
        return document

    def _swap(self, random, places):
        first = places.pick(random)
        second = places.pick(random, field=random.choice([first.field, first.field, None]))
        one, other = _copy(first.value), _copy(second.value)
        first.put(other)
        second.put(one)

    def _duplicate(self, random, places):
        holder, key, _ = place = places.pick(random, _is_small_node)
        if isinstance(holder, list):
            holder.insert(random.randint(key, len(holder)), _copy(place.value))
        else:
            holder[self._key_for(random, place)] = _copy(place.value)

    def _drop(self, random, places):
        holder, key, _ = places.pick(random)
        del holder[key]

    def _rekey(self, random, places):
        holder, key, _ = place = places.pick(random)
        if isinstance(holder, dict):
            holder[self._key_for(random, place)] = holder.pop(key)

    def _retarget(self, random, places):
        """Makes a reference, a tag or a label say what another of its field says."""
        place = places.pick(random, lambda value: not isinstance(value, dict | list))
        if isinstance(place.value, bool):
            place.put(not place.value)
        else:
            place.put(self._stock.pick(random, _is_name, place.field).value)

    def _rename(self, random, places):
        place = places.pick(random, _is_name)
        place.put(self._name_for(random, place))

    def _rename_everywhere(self, random, places):
        """Changes a name wherever it is a key or a value, so that the parts still agree."""
        place = places.pick(random, _is_name)
        old, new = place.value, self._name_for(random, place)
        for each in places.all:
            if each.value == old:
                each.put(new)
            if each.key == old:
                each.holder[new] = each.holder.pop(old)

    def _relabel(self, random, places):
        """Makes one node agree with another of its kind in one more of its parts."""
        node = random.choice([each.holder for each in places.all if each.key == self._tag])
        alike = self._stock.by_field[self._tag,]
        other = random.choice([each.holder for each in alike if each.value == node[self._tag]])
        key = random.choice([key for key in other if other[key] != node.get(key)])
        node[key] = _copy(other[key])

    def _graft_anywhere(self, random, places):
        place = places.pick(random)
        field = random.choice([place.field, None])
        place.put(self._stock.pick(random, _is_small_node, field).value)

    def _graft(self, random, places):
        random.choice(self._slots(places.all)).put(self._cutting(random))

    def _wrap(self, random, places):
        """Puts a node inside another, in the place of one of that one's parts."""
        place, wrapper = random.choice(self._slots(places.all)), self._cutting(random)
        inner = random.choice([place.value, self._cutting(random)])
        if parts := [each for each in _places(wrapper, self._tag) if isinstance(each.value, dict)]:
            random.choice(parts).put(inner)
        else:
            wrapper = [inner]
        place.put(wrapper)

    def _slots(self, places):
        return [each for each in places if each.field in self._open_fields]

    def _cutting(self, random):
        """Returns a copy of some node, often with another name in it."""
        place = random.choice([random.choice(self._loose.all), self._loose.pick(random)])
        node = _copy(place.value)
        names = [e for e in _places(node, self._tag) if _is_name(e.value) and e.key != self._tag]
        if names and random.random() < 0.3:
            place = random.choice(names)
            place.put(self._name_for(random, place))
        return node

    def _name_for(self, random, place):
        other = self._stock.pick(random, _is_name, place.field).value
        if other != place.value and _is_name(other) and random.random() < 0.5:
            return other
        return self._reworded(random, place.value)

    def _key_for(self, random, place):
        if random.random() < 0.5:
            return self._reworded(random, place.key)
        return str(self._stock.pick(random).key)

    def _reworded(self, random, name):
        """Replaces or adds a word, mostly the last, since the others say where to look for it."""
        new, words, way = random.choice(self._words), list(_WORD.finditer(name)), random.random()
        if way < 0.15 or not words:
            return new
        if way < 0.25:
            return f"{name}.{new}"
        old = words[-1] if way < 0.85 else random.choice(words)
        return name[: old.start()] + new + name[old.end() :]


def _places(holder, tag, field=()):
    """Yields each place below `holder`. Its field is its key and the kind of what holds it."""
    if not isinstance(holder, dict | list):
        return
    for key in holder if isinstance(holder, dict) else range(len(holder)):
        if str(key).isdigit():
            its_field = (*field, 0)
        else:
            its_field = (key,) if key == tag else (_kind(holder, tag), key)
        yield Place(holder, key, its_field)
        yield from _places(holder[key], tag, its_field)


def _kind(node, tag):
    return node[tag] if isinstance(node, dict) and _is_name(node.get(tag)) else None


def _is_name(value):
    return isinstance(value, str) and len(value) <= _LONGEST_NAME


def _is_small_node(value):
    return isinstance(value, dict | list) and len(repr(value)) <= _LARGEST_GRAFT


def _copy(value):
    return json.loads(json.dumps(value))
