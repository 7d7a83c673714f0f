"""Fills a problem's template, which extends the shared page. All values are escaped."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined

from triagym.files.runs import REPORT, SUMMARY, remove, to_json, write_files


def render_page(package: str, template: str, **values: Any) -> str:
    """Renders `template` from the templates/ folder of `package` into one file that needs no network."""
    pages = Environment(
        loader=ChoiceLoader([PackageLoader(package), PackageLoader("triagym.report")]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return pages.get_template(template).render(values)


def write_run(
    folder: Path, summary: Mapping[str, Any], template: str, files: Mapping[str, bytes | None], **values: Any
) -> None:
    """Writes the summary, its page, from a template of the command's problem, and `files`.

    A file whose content is None is not written, and one of that name from a replaced run is removed.
    """
    page = render_page(f"triagym.{summary['command'].split()[0]}", template, summary=summary, **values)
    written = {name: content for name, content in files.items() if content is not None}
    write_files(folder, {**written, REPORT: page, SUMMARY: to_json(summary)})
    remove(folder, files.keys() - written.keys())
