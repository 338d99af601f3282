from onward.actions.recall import recall
