from onward.actions.export import export
