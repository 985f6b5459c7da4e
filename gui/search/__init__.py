"""The Subset search tab."""
