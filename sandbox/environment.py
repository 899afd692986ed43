"""The environment that step code gets. Secrets have no common name, so only what is named here is passed."""

import os
import site

TELLING = ("BEHAVE_STRIP_STEPS_WITH_TRAILING_COLON", "LANG", "LC_ALL", "TZ")
SEARCH_PATHS = (
    "FONTCONFIG_FILE",
    "FONTCONFIG_PATH",
    "LD_LIBRARY_PATH",
    "PATH",
    "PYTHONHOME",
    "PYTHONPATH",
    "SYSTEMROOT",
)


def telling_variables() -> dict[str, str]:
    """Those whose values can change a verdict."""
    return _present(TELLING)


def worker_environment(folder: str, locale: str) -> dict[str, str]:
    return _present(TELLING + SEARCH_PATHS) | {
        "HOME": folder,
        "TMPDIR": folder,
        "LANGUAGE": locale.replace("-", "_"),  # Chrome on Linux heeds this, not --lang
        "PYTHONUSERBASE": site.getuserbase(),
        "PYTHONHASHSEED": "0",
        "SE_AVOID_STATS": "true",
        "SE_OFFLINE": "true",
    }


def _present(names: tuple[str, ...]) -> dict[str, str]:
    return {name: os.environ[name] for name in names if name in os.environ}
