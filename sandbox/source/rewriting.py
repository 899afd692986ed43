"""Builds files with other code in place of their scripts, for a worker to hand to the browser."""

import base64
import hashlib
from collections.abc import Mapping

from sandbox.applications.files import PAGE_SUFFIXES
from sandbox.protocol import FileReplacement, PagePatch, Watch
from sandbox.source.scripts import ApplicationSource, Script
from sandbox.source.splicing import spliced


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
    for file in {script.file for script in codes}:
        own = [script for script in codes if script.file == file]
        parts = [(script.offsets[0], script.offsets[-1], script.escape(codes[script])) for script in own]
        contents[file] = spliced(contents[file], parts)
    return [
        FileReplacement(
            path=file, sha256=hashlib.sha256(original).hexdigest(), base64=base64.b64encode(contents[file]).decode()
        )
        for file, original in source.contents.items()
        if contents[file] != original
    ]
