from onward.actions.experiment_add import add
from onward.actions.experiment_set import update
from onward.tasks.experimenting import Details
