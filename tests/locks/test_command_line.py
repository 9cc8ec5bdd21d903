"""How locks are named, and what a run on processes needs of the system."""

import resource
import subprocess
import tempfile
import unittest
from pathlib import Path

from harness import LOCKS, MUTEXLAB, compare

SMALL = "-n 2 --entries 4"


def labels(flags: str) -> list[str]:
    return [row["label"] for row in compare(f"{flags} {SMALL}")]


class CommandLine(unittest.TestCase):
    def test_words_sweep_an_option_and_a_path_is_the_next_lock(self) -> None:
        self.assertEqual(
            labels("--lock flock_lock.py:x=a,all:y=1/2,flock_lock.py"),
            ["flock_lock:x=a:y=1/2", "flock_lock:x=all:y=1/2", "flock_lock"],
        )

    def test_so_does_an_array_of_words(self) -> None:
        file = Path(self.enterContext(tempfile.TemporaryDirectory())) / "e.toml"
        file.write_text(f"lock = {{ name = '{LOCKS}/flock_lock.py', x = ['a', 'b'] }}")
        self.assertEqual(labels(str(file)), ["flock_lock:x=a", "flock_lock:x=b"])

    def test_the_limit_on_open_files_is_raised_or_named(self) -> None:
        def run_within(soft: int, hard: int) -> subprocess.CompletedProcess[str]:
            flags = "-a central --engine processes -n 12 --load saturated --entries 24 --runs 1"
            return subprocess.run(
                [MUTEXLAB, "compare", *flags.split(), "--no-save"],
                preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (soft, hard)),
                capture_output=True,
                text=True,
            )

        raised, refused = run_within(48, 256), run_within(48, 48)
        self.assertEqual((raised.returncode, refused.returncode), (0, 2), raised.stderr)
        self.assertIn("the limit is 48; raise it with `ulimit -n`", refused.stderr)
