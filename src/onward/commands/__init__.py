"""Each command's declaration, from which the command line, MCP and the Python API are made."""
