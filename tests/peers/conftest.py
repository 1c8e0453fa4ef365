"""What every test against a peer's own package needs."""

import os
import subprocess

import pytest


@pytest.fixture(scope="session")
def verto():
    """Runs the program with the given arguments and standard input, and returns what it printed."""

    def run(*arguments, text="", status=0):
        command = [os.environ["VERTO_PROGRAM"], *map(str, arguments)]
        result = subprocess.run(command, input=text, capture_output=True, encoding="utf-8", check=False)
        assert result.returncode == status, result.stderr
        return result

    return run
