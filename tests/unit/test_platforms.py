"""Other machines than this one. Small scripts stand for the programs that differ there."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from sandbox.machine.chrome import Installation, find_chrome
from sandbox.machine.confinement import confine

INSTALLER = Path(__file__).parents[2] / "scripts/install-browser.sh"
BWRAP = shutil.which("bwrap")
STOPPED_BY_APPARMOR = '[ "$1" = --version ] && echo "Chromium 9.0.1" || { echo "No usable sandbox!" >&2; exit 133; }'
needs_bubblewrap = pytest.mark.skipif(BWRAP is None, reason="bubblewrap is not installed")


def programs(folder, scripts):
    folder.mkdir(exist_ok=True)
    for name, script in scripts.items():
        (folder / name).write_text(f"#!/bin/sh\n{script}\n")
        (folder / name).chmod(0o755)
    return str(folder)


@pytest.mark.parametrize(
    ("chromium", "chosen"), [(STOPPED_BY_APPARMOR, ("google-chrome", "9.0.2")), ("echo 9.0.1", ("chromium", "9.0.1"))]
)
def test_the_first_browser_that_starts_is_chosen(tmp_path, monkeypatch, chromium, chosen):
    installed = {"chromium": chromium, "google-chrome": "echo Google Chrome 9.0.2", "chromedriver": ""}
    monkeypatch.setenv("PATH", programs(tmp_path, installed))
    found = find_chrome(chrome=None, chromedriver=None, offline=True)
    assert (Path(found.binary).name, found.version) == chosen


@pytest.mark.parametrize("beside", [("99.0.1.2", "131.0.6778.86"), ("131.0.6778.86.manifest", "locales")])
def test_the_version_of_chrome_for_windows_is_read_without_starting_it(tmp_path, beside):
    programs(tmp_path, {"chrome.exe": f": > {tmp_path}/window", **dict.fromkeys(beside, "")})
    found = find_chrome(chrome=str(tmp_path / "chrome.exe"), chromedriver="true", offline=True)
    assert (found.version, (tmp_path / "window").exists()) == ("131.0.6778.86", False)


@needs_bubblewrap
def test_a_bubblewrap_without_size_still_confines(tmp_path, monkeypatch):
    old = f"""
        case " $* " in
            *" --help "*) {BWRAP} --help | grep -v -e --size ;;
            *" --size "*) echo "bwrap: Unknown option --size" >&2; exit 1 ;;
            *) exec {BWRAP} "$@" ;;
        esac"""
    installation = Installation(binary=shutil.which("true"), shell=None, driver=shutil.which("true"), version="1")

    def prefix():
        return confine(installation, applications=[], readable=[], hidden=tmp_path, offline=True, ports=[]).prefix()

    knows_size = b"--size" in subprocess.run([BWRAP, "--help"], capture_output=True).stdout
    assert ("--size" in prefix()) == knows_size
    monkeypatch.setenv("PATH", programs(tmp_path / "bin", {"bwrap": old}), prepend=os.pathsep)
    assert subprocess.run([*prefix(), "test", "!", "-e", tmp_path / "bin/bwrap"]).returncode == 0


@needs_bubblewrap
@pytest.mark.parametrize(("runner", "gets_a_profile"), [("github-hosted", True), ("self-hosted", False)])
def test_on_ubuntu_bubblewrap_is_installed_and_only_githubs_runners_get_a_profile(tmp_path, runner, gets_a_profile):
    (tmp_path / "os-release").write_text("ID=ubuntu\nID_LIKE=debian\n")
    programs(tmp_path / "package", {"bwrap": f"[ -e {tmp_path}/profile ]"})
    installed = {
        "apt-get": f'case "$*" in install*bubblewrap) cp {tmp_path}/package/bwrap {tmp_path}/bin ;; esac',
        "apparmor_parser": f"grep userns > {tmp_path}/profile",
        "id": "echo 0",
        "google-chrome": "",
    }
    path = programs(tmp_path / "bin", installed)
    for tool in ("cp", "env", "grep", "true"):
        (tmp_path / "bin" / tool).symlink_to(shutil.which(tool))
    as_ubuntu = [BWRAP, "--dev-bind", "/", "/", "--ro-bind", tmp_path / "os-release", Path("/etc/os-release").resolve()]
    environment = {"PATH": path, "RUNNER_ENVIRONMENT": runner}
    done = subprocess.run([*as_ubuntu, "/bin/sh", INSTALLER], env=environment, capture_output=True, text=True)

    assert (done.returncode, (tmp_path / "bin/bwrap").exists()) == (0, True)
    assert ((tmp_path / "profile").exists(), "unconfined" not in done.stderr) == (gets_a_profile, gets_a_profile)
