"""Other tools' ways to keep notes and experiment logs."""
