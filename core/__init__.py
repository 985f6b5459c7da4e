"""Everything that decides what is true. No Qt, and no input or output outside `files`."""
