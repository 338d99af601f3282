from onward.actions.experiment_plot import plot
from onward.actions.report import report
