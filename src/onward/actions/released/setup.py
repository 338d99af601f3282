from onward.actions.init import init
from onward.actions.skill import skill_zip
from onward.actions.uninstall import uninstall
from onward.actions.update import update
