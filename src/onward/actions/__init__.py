"""A module per command, named after it."""

# So that what was released as `onward.actions.erase`, say, is still found under that name.
__path__.append(f"{__path__[0]}/released")
