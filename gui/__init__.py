"""The window. It shows what `core` decides, and does no statistics."""
