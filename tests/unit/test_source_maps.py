"""A bundle is cited by the files that its source map names."""

import json

import pytest

from sandbox.source.map_sources import MapSources
from sandbox.source.source_maps import SourceMap
from tests.support import write_files

FILES = {"admin/src/cart.js": "a", "shop/src/cart.js": "b", "shop/src/lib.js": "c"}
CODE = b"first();second();\n"


def origins(folder, given, bundle, code=CODE):
    resolved = MapSources(write_files(folder, FILES), list(FILES)).resolved(json.dumps(given).encode(), bundle, code)
    source_map = SourceMap(resolved, code)
    return [str(source_map.origin(offset)) for offset in (0, len("first();"))]


@pytest.mark.parametrize(
    ("bundle", "given"),
    [
        ("shop/dist/app.js", {"sources": ["../src/cart.js"]}),
        ("shop/dist/app.js", {"sourceRoot": "../src", "sources": ["cart.js"]}),
        ("/assets/app.js", {"sources": ["webpack://name/./shop/src/cart.js?1"]}),
        ("/assets/app.js", {"sources": ["../src/cart.js"], "sourcesContent": ["b"]}),
    ],
)
def test_a_source_is_resolved_against_the_maps_own_place(tmp_path, bundle, given):
    assert origins(tmp_path, given | {"mappings": "AACA"}, bundle) == ["shop/src/cart.js:2"] * 2


def test_a_map_may_lie_in_another_folder_than_its_script(tmp_path):
    code = CODE + b"//# sourceMappingURL=maps/app.js.map"
    given = {"sources": ["../../src/cart.js"], "mappings": "AAAA"}
    assert origins(tmp_path, given, "shop/dist/app.js", code) == ["shop/src/cart.js:1"] * 2


def test_each_section_has_its_own_sources_and_ignored_ones_are_libraries(tmp_path):
    library = {"sources": ["../src/lib.js"], "ignoreList": [0], "mappings": "AAAA"}
    own = {"sources": ["../src/cart.js"], "mappings": "AAEA"}
    sections = [{"offset": {"line": 0, "column": 0}, "map": library}, {"offset": {"line": 0, "column": 8}, "map": own}]
    assert origins(tmp_path, {"sections": sections}, "shop/dist/app.js") == ["None", "shop/src/cart.js:3"]
