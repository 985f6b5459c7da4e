"""One description of a report, and its renderings as text."""
