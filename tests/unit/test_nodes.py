"""What travels to a cluster's node, and what it must have already. `make cluster` tries all of it on Ray."""

import sys

import pytest

from actors.work.workers import Machine
from e2eval.errors import InputError
from e2eval.project.machine import find_cluster
from e2eval.settings import Settings
from sandbox.machine.installed import Installed, installed_here, shortcomings
from sandbox.machine.interpreter import Python
from sandbox.machine.nodes import for_this_node
from sandbox.machine.parcels import pack_folder, unpack_folder
from tests.support import write_files


def test_a_parcel_keeps_programs_and_empty_folders_and_only_links_to_packages(tmp_path):
    project = write_files(tmp_path / "shop", {"start": "", "web/node_modules/tea/index.js": "", "out/log": ""})
    (project / "start").chmod(0o755)
    (project / "uploads").mkdir()
    there = tmp_path / "there"

    parcel = pack_folder(project, linked=["web/node_modules"], left_out=["out"])
    unpack_folder(parcel, there)

    assert list(parcel.files) == ["start"]
    assert sorted(path.name for path in there.iterdir()) == ["start", "uploads", "web"]
    assert (there / "start").stat().st_mode & 0o777 == 0o755
    assert (there / "web/node_modules").readlink() == project / "web/node_modules"


@pytest.mark.parametrize(("has_own_network", "ports"), [(False, [5432]), (True, [])])
def test_jobs_and_builds_are_kept_from_the_nodes_own_ports(tmp_path, has_own_network, ports):
    servers = {"servers": {"guard": {"has_own_network": has_own_network, "outside_ports": []}}}

    job = for_this_node({"application": "a", "watch": servers}, tmp_path, [5432])
    build = for_this_node({"application": "a", "build": "make", **servers}, tmp_path, [5432])

    assert job["watch"]["servers"]["guard"]["outside_ports"] == build["servers"]["guard"]["outside_ports"] == ports
    assert job["application"] == build["application"] == str(tmp_path / "a")


def test_a_node_says_all_that_it_lacks(tmp_path):
    shared = write_files(tmp_path / "shared", {"prices.txt": "6"})
    here = installed_here(None, [], [shared])
    assert not list(shortcomings(here))
    (shared / "prices.txt").write_text("7")
    python = Python(sys.executable, {"aaa": "1"}, ())

    found = list(shortcomings(Installed(python, (tmp_path / "npm",), {tmp_path: "other"}, here.outside_files)))

    assert "aaa missing (here 1)" in found[0]
    assert found[1:] == [f"has no {tmp_path / 'npm'}", f"has other packages in {tmp_path}", f"has another {shared}"]


@pytest.mark.parametrize(
    ("given", "cure"), [({"allow_ports": (5432,)}, "Drop --allow-port"), ({"headless": False}, "Drop --no-headless")]
)
def test_what_belongs_to_this_machine_is_refused(given, cure):
    with pytest.raises(InputError, match=cure):
        find_cluster(Settings(**given), Machine(installation=None))
