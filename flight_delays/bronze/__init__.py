"""Bronze: the archive's rows as text, under one schema."""
