"""What is checked for each month, and how a result is judged and kept."""
