"""Makes real Git repositories."""

import subprocess

from tests.support import write_files


def git(folder, *arguments):
    settings = ["-c", "user.name=Ada", "-c", "user.email=ada@example.com", "-c", "commit.gpgsign=false"]
    done = subprocess.run(["git", *settings, *map(str, arguments)], cwd=folder, check=True, capture_output=True)
    return done.stdout.decode().strip()


def commit(folder, files=None):
    write_files(folder, files or {})
    if not (folder / ".git").exists():
        git(folder, "init", "--initial-branch=main")
    git(folder, "add", "--all")
    git(folder, "commit", "--allow-empty", "--message=Change")
    return git(folder, "rev-parse", "HEAD")


def edit(file, old, new):
    content = file.read_text()
    assert old in content
    file.write_text(content.replace(old, new, 1))
