from onward.actions.continue_ import handoff, host_environment
