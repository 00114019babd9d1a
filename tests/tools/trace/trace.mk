# The tracer: docs/tracing.md.

.PHONY: trace

## trace [STEP=05] [SCENE=wakeup] [DIR=...] [BUG=no-wakeup]: list the scenes, or record one and write a page that plays it
trace:
	@tests/tools/trace/trace.sh '$(STEP_DIR)'
