from onward.actions.experiment_import import import_log
