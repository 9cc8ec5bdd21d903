"""States come back as they were, and equal sets are written equally."""

import enum
import json
import random
import unittest
from collections import Counter, OrderedDict, defaultdict, deque
from dataclasses import dataclass
from typing import NamedTuple

from mutexlab import Message, Timeout
from mutexlab._values import UnsupportedError, decode_object, encode


class Mode(enum.Enum):
    IDLE = 0
    INSIDE = 1


class Wants(enum.IntFlag):
    READ = 1
    WRITE = 2


class Stamp(NamedTuple):
    time: int
    node: int


@dataclass(frozen=True)
class Request:
    stamp: Stamp


@dataclass
class Token:
    __slots__ = ("queue",)
    queue: deque


def written(value):
    return json.dumps(encode(value, set()), sort_keys=True, allow_nan=False)


def rebuilt(value):
    return json.loads(written(value), object_hook=decode_object)


class Values(unittest.TestCase):
    def test_each_comes_back_with_its_type(self):
        for value in [
            [None, True, 1, 1.0, "é", b"\0", 2**63, -(2**70), float("inf"), 1e300, range(1, 9, 2)],
            ((), (1, [2]), {3}, frozenset({(4, 5)}), deque([6]), deque([7], 2)),
            [{}, {"a": 1}, {"$set": [1]}, {1: "a", (2, 3): "b"}, {Mode.IDLE: 0}],
            [defaultdict(list, {1: [2]}), Counter("aab"), OrderedDict(b=1, a=2)],
            [Mode.INSIDE, Wants.READ, Wants.READ | Wants.WRITE, Request(Stamp(1, 2))],
            [Token(deque([1])), Timeout(delays=2), Message("request", stamp=(1, 2))],
        ]:
            self.assertEqual(rebuilt(value), value)
            self.assertEqual([*map(type, rebuilt(value))], [*map(type, value)])
        self.assertEqual(rebuilt(defaultdict(int))[5], 0)
        self.assertEqual(rebuilt(deque(maxlen=2)).maxlen, 2)

    def shuffles(self):
        items = [0, 8, 16, -1, 2.5, "a", None, (1, 2), (1, "b"), Mode.IDLE, frozenset({0, 8})]
        return [random.Random(seed).sample(items, len(items)) for seed in range(50)]

    def test_equal_sets_are_written_equally(self):
        for make in (set, frozenset):
            self.assertEqual(len({written(make(items)) for items in self.shuffles()}), 1)

    def test_every_kind_of_dict_keeps_the_order_of_insertion(self):
        for keys in [*self.shuffles(), ["b", "c", "a"]]:
            plain = dict.fromkeys(keys, 1)
            for mapping in (plain, Counter(plain), OrderedDict(plain), defaultdict(int, plain)):
                self.assertEqual(list(rebuilt(mapping)), keys)

    def test_what_would_not_come_back_is_refused(self):
        class Local:
            pass

        shared = []
        for value in [
            len,
            written,
            Local(),
            object(),
            random.Random(),
            iter([]),
            defaultdict(lambda: 1),
            [shared, shared],
        ]:
            with self.assertRaises(UnsupportedError, msg=value):
                written(value)
        request = Request(Stamp(1, 2))
        self.assertEqual(rebuilt([request, request]), [request, request])
