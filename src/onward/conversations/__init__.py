"""The record of a project's conversations: reading transcripts into it, and turns out of it."""
