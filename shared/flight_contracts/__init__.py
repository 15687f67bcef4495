"""What the data is: its columns, tables, key, label and split rule. No I/O, no dependencies."""
