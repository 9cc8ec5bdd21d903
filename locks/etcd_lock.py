"""etcd's own lock API, through its JSON gateway. A thread renews the lease under the lock."""

import base64
import contextlib
import json
import math
import threading
import time
from http.client import HTTPConnection, HTTPException
from typing import Any

import protocol

AWAY = (OSError, HTTPException)
NAME = base64.b64encode(protocol.key().encode()).decode()


class LeaseLapsedError(Exception):
    """The lease ran out while its node waited, and took the node's place in the queue with it."""


class Gateway:
    """One connection to etcd."""

    def __init__(self) -> None:
        self.http = HTTPConnection(protocol.server().removeprefix("http://").rstrip("/"))

    def call(self, path: str, **request: object) -> Any:
        try:
            self.http.request("POST", f"/v3/{path}", json.dumps(request).encode())
            response = self.http.getresponse()
            body = response.read()
        except AWAY:
            self.http.close()
            raise
        if response.status != 200:
            raise HTTPException(body.decode())
        return json.loads(body)


class Lock:
    def __init__(self) -> None:
        self.etcd = Gateway()
        self.key = ""
        self.lease, self.seconds = protocol.retrying(self.grant, *AWAY)
        threading.Thread(target=self.keep_alive, daemon=True).start()

    def grant(self) -> tuple[str, int]:
        """A new lease. etcd counts whole seconds, and may grant more than it is asked for."""
        lease = self.etcd.call("lease/grant", TTL=math.ceil(protocol.lease_seconds()))
        return lease["ID"], int(lease["TTL"])

    def keep_alive(self) -> None:
        etcd = Gateway()
        while True:
            time.sleep(self.seconds / 3)
            with contextlib.suppress(*AWAY):
                etcd.call("lease/keepalive", ID=self.lease)

    def try_acquire(self) -> int:
        try:
            answer = self.etcd.call("lock/lock", name=NAME, lease=self.lease)
        except HTTPException as error:
            if "lease not found" in str(error):
                self.lease, _ = self.grant()
            raise
        self.key = answer["key"]
        # etcd 3.4 also grants to a waiter whose key is gone (etcd-io/etcd#11456), at the same
        # revision as to the next. The keys themselves are served in the order of their creation.
        found = self.etcd.call("kv/range", key=self.key)
        if "kvs" not in found:
            raise LeaseLapsedError
        return int(found["kvs"][0]["create_revision"])

    def release(self) -> None:
        protocol.retrying(lambda: self.etcd.call("lock/unlock", key=self.key), *AWAY)


lock = Lock()
protocol.report_timeout(lock.seconds)
protocol.serve(lambda: protocol.retrying(lock.try_acquire, LeaseLapsedError, *AWAY), lock.release)
with contextlib.suppress(*AWAY):
    lock.etcd.call("lease/revoke", ID=lock.lease)
