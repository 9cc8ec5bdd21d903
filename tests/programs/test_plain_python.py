"""Ordinary Python means in an algorithm what it means anywhere else."""

from sandbox import Sandbox

SERVER = """
from mutexlab import Algorithm, serve

class Server(Algorithm):
    def __init__(self, copies=1, backoff=2.0):
        self._question = {}  # who has asked, in order
        self._answer = None  # who was granted

    @classmethod
    def servers(cls, cluster):
        return 1

    def on_request(self):
        self.send(self.nodes, "request", self=str(self.me))

    def on_release(self):
        self.send(self.nodes, "release")

    def on_message(self, sender, message):
        if message.kind == "grant":
            return self.enter()
        if message.kind == "request":
            self._question[message.self] = sender
        else:
            self._answer = None
        if self._answer is None and self._question:
            self._answer = self._question.pop(next(iter(self._question)))
            self.send(self._answer, "grant")

serve(Server)
"""


class PlainPython(Sandbox):
    def test_a_dict_is_a_queue_and_any_name_is_free(self):
        flags = "--engine sim -n 6 --load exp:10ms --entries 300"
        own, builtin = self.rows(f"{self.write('server.py', SERVER)},central", flags)
        self.assertEqual((own["verdict"], own["max_overtakes"]), ("ok", "0"))
        self.assertEqual(own["wait_max_ms"], builtin["wait_max_ms"])

    def test_only_an_int_option_refuses_a_fraction(self):
        lock = self.write("server.py", SERVER)
        self.assertEqual(self.check(f"{lock}:copies=2.0:backoff=1.5", "-n 2")["verdict"], "ok")
        self.assertIn("`copies` takes a whole number", self.refusal("check", f"{lock}:copies=1.5"))
