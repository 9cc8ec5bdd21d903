"""Follows "Your own socket program" in docs/real-locks.md, with shorter runs."""

import csv
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from harness import LOCKS, MUTEXLAB, REPOSITORY

PAGE = (REPOSITORY / "docs/real-locks.md").read_text().split("## Your own socket program")[1]


def blocks(language: str) -> list[str]:
    return re.findall(f"```{language}\n(.*?)```", PAGE, re.DOTALL)


class Java(unittest.TestCase):
    def test_the_page_lists_the_example(self) -> None:
        self.assertEqual(blocks("java"), [(LOCKS / "java/Glue.java").read_text()])
        self.assertEqual(blocks("toml"), [(LOCKS / "java/hand-in.toml").read_text()])

    def test_its_commands_make_nine_plots(self) -> None:
        folder = Path(self.enterContext(tempfile.TemporaryDirectory())) / "java"
        shutil.copytree(LOCKS / "java", folder)
        mutexlab = """mutexlab() {
            if [ "$1" = compare ]; then "$0" "$@" --runs 1 --entries 16; else "$0" "$@"; fi
        }\n"""
        script = mutexlab + "".join(blocks("sh"))
        done = subprocess.run(
            ["sh", "-ec", script, MUTEXLAB], cwd=folder, capture_output=True, text=True
        )
        rows = list(csv.DictReader((folder / "hand-in/summary.csv").read_text().splitlines()))
        self.assertEqual(len(rows), 10)
        for row in rows:
            self.assertEqual(row["verdict"], "ok")
            self.assertEqual(float(row["messages_per_entry"]), 2 * (int(row["nodes"]) - 1))
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertEqual(len(list(folder.glob("plots/*.png"))), 9)
