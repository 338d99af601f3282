"""Lessons shared through an AutoMem server."""
