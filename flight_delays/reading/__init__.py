"""Reads files as people have them: packed or not, in any layout, with any months."""
