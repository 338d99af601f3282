"""A work tree's `.onward` folder, and the bookkeeping beside it."""
