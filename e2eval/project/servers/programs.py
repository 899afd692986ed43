"""Knows the usual server programs, and how each is told to listen on a given port of the loopback address."""

import re
from typing import NamedTuple

PORT_VARIABLE = re.compile(r"\$PORT\b|\$\{PORT(?::?[-=](\d+))?\}")
# Words keep their quotes, so that a shell reads the joined words as it read the line.
WORD = re.compile(r"""&&|;|(?:"[^"]*"|'[^']*'|[^\s;&]|&(?!&))+""")
INSTALLED = re.compile(r".*(node_modules/\.bin|env/bin)/")
SEPARATORS = ("&&", ";", "&")
SETS_A_VARIABLE = re.compile(r"\w+=")
WRAPPERS = re.compile(r"((exec|env|cross-env|npx|(poetry|pipenv|uv|pdm) run|python[\d.]* -m) )*")
ADDRESS_FLAGS = ("--port", "-p", "--host", "--hostname", "-H", "--bind", "-b", "--listen", "-l")
HOST_AND_PORT = "--host 127.0.0.1 --port {port}"
BIND = "--bind 127.0.0.1:{port}"
VITE = "--port {port} --strictPort --host 127.0.0.1"
NEXT = "--port {port} --hostname 127.0.0.1"


class Program(NamedTuple):
    pattern: str
    """The command starts with this."""
    flags: str
    """These set its address. A program without any reads the variables HOST and PORT."""
    port: int
    is_front_end: bool = False
    build: str | None = None
    """The program serves a build, of which this file is a part."""


PROGRAMS = (
    Program(r"gunicorn", BIND, 8000),
    Program(r"hypercorn", BIND, 8000),
    Program(r"uvicorn|fastapi (run|dev)|litestar( \S+)* run", HOST_AND_PORT, 8000),
    Program(r"(flask|quart)( \S+)* run", HOST_AND_PORT, 5000),
    Program(r"daphne", "--bind 127.0.0.1 --port {port}", 8000),
    Program(r"waitress-serve", "--listen=127.0.0.1:{port}", 8080),
    Program(r"vite preview", VITE, 4173, is_front_end=True, build="dist/index.html"),
    Program(r"vite(?! build| optimize)", VITE, 5173, is_front_end=True),
    Program(r"next start", NEXT, 3000, is_front_end=True, build=".next/BUILD_ID"),
    Program(r"next(?! build| lint| export)", NEXT, 3000, is_front_end=True),
    Program(r"nux[ti] dev", HOST_AND_PORT, 3000, is_front_end=True),
    Program(r"astro dev", HOST_AND_PORT, 4321, is_front_end=True),
    Program(r"ng serve", HOST_AND_PORT, 4200, is_front_end=True),
    Program(r"vue-cli-service serve|webpack serve|webpack-dev-server", HOST_AND_PORT, 8080, is_front_end=True),
    Program(r"(react-scripts|craco) start", "", 3000, is_front_end=True),
    Program(r"http-server", "-a 127.0.0.1 -p {port}", 8080, is_front_end=True),
    Program(r"serve", "--listen tcp://127.0.0.1:{port}", 3000, is_front_end=True),
)


class CommandLine(NamedTuple):
    """This is a line for a shell, whose last command is taken for the server. `$PORT` has become `{port}`."""

    before: list[str]
    """These words are the earlier commands, and the variables and wrappers of the last."""
    words: list[str]
    port: int | None
    """The line names this port, or has it as the default of `$PORT`."""

    def __str__(self) -> str:
        return " ".join([*self.before, *self.words])

    @property
    def program(self) -> Program | None:
        if not self.words:
            return None
        command = " ".join([INSTALLED.sub("", self.words[0]), *self.words[1:]])
        return next((known for known in PROGRAMS if re.match(f"({known.pattern})( |$)", command)), None)

    @property
    def has_an_address(self) -> bool:
        return self.port is not None or "{port}" in str(self)

    @property
    def has_several_commands(self) -> bool:
        return any(word in SEPARATORS for word in self.before)

    def with_port_variable(self) -> str:
        if self.has_several_commands:  # a variable before the line would reach only the first
            return f"export PORT={{port}}; {self}"
        return f"PORT={{port}} {self}"

    def listening_as(self, program: Program) -> str:
        """Returns the line with the program's flags in place of its own address, and without reloading."""
        kept = []
        words = iter(self.words)
        for word in words:
            if word in ADDRESS_FLAGS:
                next(words, None)
            elif word.partition("=")[0] not in ADDRESS_FLAGS and word != "--reload":
                kept.append(word)
        if kept[0] == "waitress-serve":  # it reads no flag after the application
            return " ".join([*self.before, kept[0], program.flags, *kept[1:]])
        return " ".join([*self.before, *kept, program.flags])


def read_line(line: str) -> CommandLine:
    words: list[str] = []
    start = 0
    for word in WORD.findall(PORT_VARIABLE.sub("{port}", line).replace("0.0.0.0", "127.0.0.1")):
        if word.startswith("#"):
            break
        words.append(word)
        if word in SEPARATORS:
            start = len(words)
    while start < len(words):
        wrappers = WRAPPERS.match(" ".join(words[start:]))
        if wrappers and wrappers[0]:
            start += len(wrappers[0].split())
        elif SETS_A_VARIABLE.match(words[start]):
            start += 1
        else:
            break
    return CommandLine(words[:start], words[start:], _port_in(line))


def _port_in(line: str) -> int | None:
    found = re.search(r"(?:PORT:?[-=]|(?:--port|--listen|\s-p|\s-l)[ =]|(?:\.\d+|localhost|\s):)(\d{2,5})\b", line)
    return int(found[1]) if found else None
