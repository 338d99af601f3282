from onward.actions.check import check
from onward.actions.verify import verify
