"""What is worked out from a ledger of experiments."""
