"""Plots as plain descriptions, which the window and every report format draw alike."""
