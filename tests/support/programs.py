"""Runs the programs of the build."""

import subprocess

from .paths import BUILD, ROOT

DIGITS = ROOT / "examples" / "digits"


def execute(program, *arguments, status=0, text=True, **options):
    """Runs a program of the build folder, and checks its exit status."""
    command = [BUILD / program, *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=text, timeout=300, **options)
    assert done.returncode == status, done.stderr
    return done


def twite(*arguments):
    """What the command prints when it succeeds without a warning."""
    done = execute("twite", *arguments)
    assert done.stderr == ""
    return done.stdout


def twite_error(*arguments, status=1):
    """The one line that the command prints when it fails."""
    done = execute("twite", *arguments, status=status)
    assert done.stdout == ""
    (line,) = done.stderr.splitlines()
    assert line.startswith("twite: ")
    return line


def save(path, content):
    """Writes a model or bytes, and returns the path."""
    path.write_bytes(bytes(content))
    return path
