"""Renders a template. Every value is escaped, so whatever comes from a submission stays text."""

from jinja2 import Environment, PackageLoader, StrictUndefined

from unstuck import __version__

_ENVIRONMENT = Environment(
    loader=PackageLoader(__package__),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
)


def render_page(template: str, **values: object) -> str:
    """`template` names a file in `templates/` that extends `base.html`."""
    return _ENVIRONMENT.get_template(template).render(values, version=__version__)
