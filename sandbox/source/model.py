"""Builds an application's Source Model."""

import re
from pathlib import Path

from sandbox.applications.files import PAGE_SUFFIXES, files_of
from sandbox.source import effects
from sandbox.source.anchors import anchors_in_page, anchors_in_script
from sandbox.source.mirroring import TEMPLATES
from sandbox.source.regions import declared_names, regions_of, string_words
from sandbox.source.scripts import ApplicationSource, parse_html, scripts_in
from scoring.model.source import SourceModel, words_in

CLASS_SELECTOR = re.compile(rb"\.(-?[A-Za-z_][\w-]*)")


def model_source(folder: Path, source: ApplicationSource) -> SourceModel:
    pages = [(file, parse_html(page)) for file, page in source.contents.items() if file.lower().endswith(PAGE_SUFFIXES)]
    declared = {name for script in source.scripts for name in declared_names(script)}
    uses = [use for script in source.scripts for use in effects.api_uses(script)]
    uses += [use for page in pages for use in effects.resources_in_page(*page)]
    anchors = [anchor for page in pages for anchor in anchors_in_page(*page)]
    anchors += [anchor for script in source.scripts for anchor in anchors_in_script(script)]
    handlers = [handler for page in pages for handler in effects.handlers_in_page(*page)]
    handlers += [handler for script in source.scripts for handler in effects.handlers_in_script(script)]
    libraries = [script for file in source.left_alone for script in scripts_in(file, (folder / file).read_bytes())]
    styles = [(folder / file).read_bytes() for file in files_of(folder) if file.lower().endswith(".css")]
    styles += [style for page, _ in pages for style in re.findall(rb"(?is)<style.*?</style", source.contents[page])]
    templates = (folder / TEMPLATES).read_text("utf-8", "replace") if (folder / TEMPLATES).is_file() else ""
    return SourceModel(
        anchors=tuple(anchors),
        handlers=tuple(handlers),
        state=tuple(variable for script in source.scripts for variable in effects.state_of(script)),
        storage=tuple(use for use in uses if use.api == "storage"),
        outside_apis=tuple(use for use in uses if use.api != "storage"),
        regions=tuple(region for script in source.scripts for region in regions_of(script, declared)),
        declared_names=tuple(sorted(declared)),
        script_words=tuple(sorted({word for s in [*source.scripts, *libraries] for word in string_words(s.tree)})),
        styled_classes=tuple(sorted({name.decode() for style in styles for name in CLASS_SELECTOR.findall(style)})),
        template_words=tuple(sorted(set(words_in(templates)))),
    )
