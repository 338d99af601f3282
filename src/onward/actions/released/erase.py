from onward.actions.forget import forget
from onward.actions.purge import purge
