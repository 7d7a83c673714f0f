"""Fills a problem's template, which extends the shared page. All values are escaped."""

from typing import Any

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined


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
