from onward.tasks.workspace import Ask, Reply, Workspace
