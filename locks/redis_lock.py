"""redis-py's lock: one key that expires. Waiters poll, so it has no queue and no fencing number."""

import protocol
import redis
from redis.exceptions import LockError

# The library's default of 100 ms would measure little but that sleep.
POLL_SECONDS = 0.005
AWAY = (redis.ConnectionError, redis.TimeoutError)

address = protocol.server()
url = address if "://" in address else f"redis://{address}"
# A SET that timed out would still take the key once the server went on, and nobody would free it.
client = redis.Redis.from_url(url, socket_timeout=None)
lease = protocol.lease_seconds()
lock = client.lock(protocol.key(), timeout=lease, sleep=POLL_SECONDS)


def acquire() -> None:
    protocol.retrying(lock.acquire, *AWAY)


def release() -> None:
    try:
        protocol.retrying(lock.release, *AWAY)
    except LockError as error:
        print(f"the key was no longer this node's: {error}")


protocol.retrying(client.ping, *AWAY)
protocol.report_timeout(lease)
protocol.serve(acquire, release)
