"""Working memory for coding agents."""

__version__ = "0.8.0"
