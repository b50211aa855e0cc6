"""Looking at a run. Nothing here changes one."""
