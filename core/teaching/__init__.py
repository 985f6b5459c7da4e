"""Checking a student's answers, making exercises and marking them."""
