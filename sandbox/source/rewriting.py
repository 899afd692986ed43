"""Builds files with other code in place of their scripts, for a worker to hand to the browser."""

import base64
import hashlib
from collections.abc import Mapping

from sandbox.applications.files import PAGE_SUFFIXES
from sandbox.protocol import FileReplacement, PagePatch, Watch
from sandbox.source.scripts import ApplicationSource, Script


def rewritten(source: ApplicationSource, codes: Mapping[Script, bytes], probes: Mapping[Script, list[int]]) -> Watch:
    """A served page is never the same twice, so its scripts are replaced within it."""
    inline = {script for script in codes if source.is_served and script.file.lower().endswith(PAGE_SUFFIXES)}
    return Watch(
        replacements=_replacements(source, {script: code for script, code in codes.items() if script not in inline}),
        patches=[
            _patch(source, script, code, probes.get(script, [])) for script, code in codes.items() if script in inline
        ],
    )


def _patch(source: ApplicationSource, script: Script, code: bytes, probes: list[int]) -> PagePatch:
    """The patch includes a character on either side, so that `save()` is not taken for a part of `autosave()`."""
    before = source.contents[script.file][script.offsets[0] - 1 : script.offsets[-1] + 1]
    after = before[:1] + script.escape(code) + before[-1:]
    return PagePatch(before=before.decode("latin-1"), after=after.decode("latin-1"), probes=probes)


def _replacements(source: ApplicationSource, codes: Mapping[Script, bytes]) -> list[FileReplacement]:
    contents = dict(source.contents)
    for script in reversed(source.scripts):  # from the end, so that offsets still hold
        if script in codes:
            content = contents[script.file]
            code = script.escape(codes[script])
            contents[script.file] = content[: script.offsets[0]] + code + content[script.offsets[-1] :]
    return [
        FileReplacement(
            path=file, sha256=hashlib.sha256(original).hexdigest(), base64=base64.b64encode(contents[file]).decode()
        )
        for file, original in source.contents.items()
        if contents[file] != original
    ]
