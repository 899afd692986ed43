"""Files with other code in place of their scripts, for a worker to hand to the browser."""

import base64
import hashlib
from collections.abc import Mapping

from sandbox.runner.protocol import Replacement
from sandbox.source.scripts import Script, Source


def replacements_of(source: Source, codes: Mapping[Script, bytes]) -> list[Replacement]:
    contents = dict(source.contents)
    for script in reversed(source.scripts):  # from the end, so that offsets still hold
        if script in codes:
            content, code = contents[script.file], script.escape(codes[script])
            contents[script.file] = content[: script.offsets[0]] + code + content[script.offsets[-1] :]
    return [
        Replacement(path=file, sha256=hashlib.sha256(original).hexdigest(), base64=base64.b64encode(new).decode())
        for file, original in source.contents.items()
        if (new := contents[file]) != original
    ]
