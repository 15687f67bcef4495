"""Weather reports, from IEM or from files, through landing, bronze and silver."""
