"""This script prints the manual's page of findings."""

from inspector.findings.model import RULES
from inspector.storage.templates import render

print(render("findings.md.jinja", rules=list(RULES.values())), end="")
