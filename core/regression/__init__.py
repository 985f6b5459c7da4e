"""Least-squares fits of R formulas to a table."""
