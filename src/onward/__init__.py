"""Working memory for coding agents."""

__version__ = "0.9.0"
