"""The Other criteria tab."""
