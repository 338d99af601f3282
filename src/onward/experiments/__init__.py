"""The ledger of experiments: its file, what its numbers say, and other tools' tables."""
