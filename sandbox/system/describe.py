"""A user's interpreter of any age runs this. It prints the interpreter's version, packages and paths."""

import json
import platform
import sys
from importlib import metadata

if __name__ == "__main__":
    versions = {str(found.metadata["Name"]).lower(): found.version for found in list(metadata.distributions())[::-1]}
    paths = [sys.prefix, sys.base_prefix, *sys.path[1:]]
    print(json.dumps({"python": platform.python_version(), "versions": versions, "paths": paths}))
