from onward.actions.import_ import import_notes
