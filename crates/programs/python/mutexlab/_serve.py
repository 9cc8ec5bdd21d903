"""Answers mutexlab's questions with the methods of an `Algorithm`."""

from __future__ import annotations

import contextlib
import copy
import inspect
import io
import json
import os
import re
import sys
import traceback
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from ._algorithm import Algorithm, Cluster, Message, Options, Regions, SetupError, Timeout
from ._values import decode_object, encode, encode_fields

Json = dict[str, Any]

EXTRAS = ("save", "is_server", "region", "view", "expected")
PRINTED_CHARACTERS = 2_000


def serve(algorithm: type[Algorithm]) -> None:
    """Lets mutexlab run `algorithm`. Make this call the last line of the file."""
    if not (isinstance(algorithm, type) and issubclass(algorithm, Algorithm)):
        raise TypeError("give serve() a class that extends mutexlab.Algorithm")
    if sys.stdin.isatty():
        sys.exit(f"This is an algorithm for mutexlab. Run: mutexlab check {sys.argv[0]}")
    # With descriptors of their own, the lines are safe from whatever a handler reads or prints.
    print(flush=True)
    with open(os.dup(0), "rb") as questions, open(os.dup(1), "wb") as answers:
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)
        printed = Printed()
        read = json.JSONDecoder(object_hook=decode_object).raw_decode
        write = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode

        def answer_line(line: str) -> str:
            printed.text = ""
            try:
                reply = answer(algorithm, read(line)[0])
                if printed.text and "state" in reply:
                    reply["printed"] = printed.text
                return write(reply) + "\n"
            except (Exception, SystemExit) as error:
                return write({"exception": explain(error, printed.text)}) + "\n"

        with contextlib.redirect_stdout(printed):
            # Questions that came together are answered together, since each write wakes mutexlab.
            while lines := questions.read1():
                lines += b"" if lines.endswith(b"\n") else questions.readline()
                replies = [answer_line(line.decode()) for line in lines.splitlines()]
                answers.write("".join(replies).encode())
                answers.flush()


class Printed(io.TextIOBase):
    """The end of what the current step has printed."""

    text = ""

    def write(self, text: str) -> int:
        self.text = (self.text + text)[-PRINTED_CHARACTERS:]
        return len(text)


def explain(error: BaseException, printed: str) -> str:
    """The traceback without this package's frames, and what the step had printed."""
    report = traceback.TracebackException.from_exception(error)
    report.stack[:] = [frame for frame in report.stack if frame.filename != "<mutexlab>"]
    return "".join(report.format()) + (f"It had printed:\n{printed}" if printed else "")


def answer(algorithm: type[Algorithm], question: Json) -> Json:
    op = question["op"]
    if op in ("about", "cluster"):
        try:
            if op == "about":
                return describe(algorithm, options_of(algorithm, question))
            return {"states": initial_states(algorithm, question)}
        except SetupError as refusal:
            return {"error": str(refusal)}
    if op == "expected":
        options = options_of(algorithm, question)
        return {op: vars(algorithm.expected(question["nodes"], question["regime"], options))}

    node = new_node(algorithm, question)
    node.__dict__ = question["state"]
    # Methods are taken from the class, so that an attribute may be called `view` or `region`.
    if op == "message":
        returned = call(algorithm.on_message, node, question["from"], Message(**question[op]))
    elif op == "request" and question.get("shared"):
        returned = call(algorithm.on_request_shared, node)
    elif op in ("start", "request", "release", "restart", "withdraw"):
        returned = call(getattr(algorithm, f"on_{op}"), node)
    elif op in ("peer_down", "peer_up", "timer"):
        argument = question["timer" if op == "timer" else "peer"]
        returned = call(getattr(algorithm, f"on_{op}"), node, argument)
    elif op == "restore":
        returned = call(algorithm.restore, node, question["saved"])
    elif op == "save":
        return {"saved": encode(algorithm.save(node))}
    elif op == "view":
        view = algorithm.view(node)
        lists = {"waits_for": list(view.waits_for), "timers": list(view.timers.items())}
        if isinstance(view.granted_to, Iterable):
            lists["granted_to"] = list(view.granted_to)
        return {op: {**vars(view), **lists, "fields": encode_fields(dict(view.fields))}}
    elif op in EXTRAS:
        return {op: getattr(algorithm, op)(node)}
    else:
        returned = None
    if op == "withdraw":
        node._mutexlab_answer["cancelled"] = bool(returned)
    return {"state": encode_fields(vars(node), set()), **node._mutexlab_answer}


def call(handler: Callable[..., Any], *arguments: Any) -> Any:
    returned = handler(*arguments)
    if returned is not None and (inspect.iscoroutine(returned) or inspect.isgenerator(returned)):
        returned.close()
        raise TypeError(f"{handler.__name__} has to run to its end, without `async` or `yield`")
    return returned


def new_node(algorithm: type[Algorithm], question: Json) -> Algorithm:
    node = object.__new__(algorithm)
    node._mutexlab_question, node._mutexlab_answer = question, {}
    return node


def initial_states(algorithm: type[Algorithm], question: Json) -> list[Json]:
    nodes, options = question["nodes"], options_of(algorithm, question)
    regions = Regions(**question["regions"]) if "regions" in question else None
    processes = nodes + algorithm.servers(Cluster(nodes, options, regions))
    states = []
    for me in range(processes):
        known = {**question, "me": me, "processes": processes, "regions": regions}
        node = new_node(algorithm, known)
        algorithm.__init__(node, **copy.deepcopy(vars(options)))
        if node._mutexlab_answer:
            raise RuntimeError("__init__ cannot send, enter or set a timer; do that in on_start")
        states.append(encode_fields(vars(node), set()))
    return states


def default_options(algorithm: type[Algorithm]) -> Json:
    defaults = {}
    for parameter in list(inspect.signature(algorithm.__init__).parameters.values())[1:]:
        if parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
            continue
        if not isinstance(parameter.default, (type(None), int, float, str, list, tuple, Timeout)):
            raise TypeError(
                f"`{parameter.name}` of __init__ is an option, so it needs a default: a number, a "
                "string, a list, a Timeout or None. The node's id is self.me, and N is self.nodes"
            )
        defaults[parameter.name] = parameter.default
    return defaults


def options_of(algorithm: type[Algorithm], question: Json) -> Options:
    options = default_options(algorithm)
    for name, value in question.get("options", {}).items():
        kind = type(options[name])
        if kind is Timeout:
            options[name] = Timeout(**value)
        elif kind is int and value != int(value):
            raise SetupError(f"`{name}` takes a whole number, since its default is an int")
        else:
            options[name] = value if options[name] is None else kind(value)
    return Options(**options)


def describe(algorithm: type[Algorithm], options: Options) -> Json:
    def defines(method: str) -> bool:
        return inspect.getattr_static(algorithm, method) is not vars(Algorithm)[method]

    about, script = algorithm.about_with(options), Path(sys.argv[0])
    defaults = default_options(algorithm).items()
    return {
        **vars(about),
        "name": about.name or script.stem,
        "summary": (algorithm.__doc__ or "").strip().partition("\n")[0],
        "tolerates": [about.tolerates] if isinstance(about.tolerates, str) else [*about.tolerates],
        "options": {name: vars(it) if isinstance(it, Timeout) else it for name, it in defaults},
        "uses_detector": defines("on_peer_down"),
        "handles_withdrawals": defines("on_withdraw"),
        "reads_ahead": True,
        "answers": [extra for extra in EXTRAS if defines(extra)],
        "files": sorted(map(str, source_files(script.resolve()))),
    }


def source_files(script: Path) -> set[Path]:
    """The modules that are loaded, and what lies beside the script and is named in one of them."""
    standard = Path(os.__file__).resolve().parent
    paths = (getattr(module, "__file__", None) for module in list(sys.modules.values()))
    loaded = {Path(path).resolve() for path in paths if isinstance(path, str)}
    files = {it for it in loaded if it.is_file() and not it.is_relative_to(standard)} | {script}
    unread = [file for file in files if file.is_relative_to(script.parent) and file.suffix == ".py"]
    while unread:
        text = unread.pop().read_text(errors="replace")
        for entry in script.parent.iterdir():
            if entry.is_dir():
                named = [*entry.rglob("*.py")] if imports(text, entry.name) else []
            else:
                is_module = entry.suffix == ".py" and imports(text, entry.stem)
                named = [entry] if is_module or entry.name in text else []
            unread += [file for file in named if file not in files and file.suffix == ".py"]
            files.update(named)
    return files


def imports(text: str, module: str) -> bool:
    return re.search(rf"(import|from)\b.*\b{re.escape(module)}\b", text) is not None
