"""Recording a run, playing it again, and finding the mod that breaks it."""
