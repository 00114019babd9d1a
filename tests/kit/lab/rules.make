
# ---- The lab's commands ----

# With CDPATH set, a script's cd prints where it went, and may go elsewhere.
unexport CDPATH
# Some ways of unpacking a zip lose the scripts' run bits.
$(shell test -x tests/run.sh || grep -srlZ '^.!/bin/sh' tests | xargs -0r chmod +x)

# As the grader does.
override LDLIBS += -lm

.PHONY: setup import next hint trace interleave grade handin help

setup:
	@tests/support/setup.sh --install

test next grade: | $(filter setup,$(MAKECMDGOALS))

import:
	@tests/lab/import.sh

next:
	@tests/lab/next.sh @STEP@

hint:
	@tests/lab/hint.sh

test:
	@DIR=. tests/run.sh @STEP@

trace:
	@DIR=. tests/tools/trace/trace.sh @STEP@

interleave:
	@DIR=. sh tests/interleave/run.sh @STEP@

grade:
	@DIR=. tests/kit/grade.sh @STEP@

handin:
	@tests/lab/handin.sh

help:
	@grep '^make' README.md
