"""The state of a project's files: all the code that runs git, and a manifest where there is
none."""
