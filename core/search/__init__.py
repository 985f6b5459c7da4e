"""Subset search: which of the candidate terms give the lowest RSS at each size."""
