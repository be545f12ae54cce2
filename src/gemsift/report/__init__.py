"""A result in, HTML out."""

from gemsift.report.render import render_report, render_summary
from gemsift.report.wording import stability_word

__all__ = ["render_report", "render_summary", "stability_word"]
