"""For each host: the files that `init` writes to, and how its hooks are called and answered.

A hook loads its host's module at every turn, so these import no reader, and not even `typing`.
"""
