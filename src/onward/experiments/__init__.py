"""Experiments: their ledger, their runs, what the numbers say, and other tools' tables."""
