# The course's commands. Each step builds itself; the rules for tests, benchmarks, the book and
# the labs stand beside their code, in tests/. `make help` lists every line that starts with ##.

VERSION := 0.3.0
STEPS := $(sort $(patsubst %/,%,$(wildcard step0[1-7]_*/)))
MAKEFLAGS += --no-print-directory

# With CDPATH set, a script's cd prints where it went, and may go elsewhere.
unexport CDPATH
# Some ways of unpacking a zip lose the scripts' run bits.
$(shell test -x tests/run.sh || grep -srlZ '^.!/bin/sh' tests .ci | xargs -0r chmod +x)

# STEP may be 4, 04, step04_channel_poller or step04_channel_poller/.
spellings = $1 $1/ $(foreach n,1 2 3 4 5 6 7,$(if $(filter step0$n_%,$1),$n 0$n))
STEP_DIR := $(strip $(foreach s,$(STEPS),$(if $(filter $(call spellings,$s),$(STEP)),$s)))
ifneq ($(STEP),)
ifneq ($(words $(STEP) $(STEP_DIR)),2)
$(info The steps are:)
$(foreach s,$(STEPS),$(info $()  $s))
$(error STEP=$(STEP) names no step; give its number or its directory)
endif
endif

.PHONY: all run diff carry patches clean help $(STEPS)

## all [STEP=04]: build every step, or one (the default target)
all: $(or $(STEP_DIR),$(STEPS))

$(STEPS):
	@$(MAKE) -C $@

## run [STEP=03] [ARGS=--verbose]: build a step, by default the last, and start it
RUN_DIR := $(or $(STEP_DIR),$(lastword $(STEPS)))
run: $(RUN_DIR)
	@echo 'Talk to it from another terminal with nc and the address below, as in'
	@echo '"nc 127.0.0.1 7000": each line that you type comes back. Ctrl-C stops the server.'
	@exec $(RUN_DIR)/server $(ARGS)

## diff STEP=05 [PART=2|PART=wakeup]: show what a step changes, in parts, with their list first
diff:
	@tests/tools/steps/diff.sh '$(STEP_DIR)' "$$PART"

## carry STEP=03 [BASE=HEAD]: carry an edit made in a step into the later steps
carry:
	@tests/tools/steps/carry.sh '$(STEP_DIR)' '$(or $(BASE),HEAD)'

## patches [PATCH=tests/bugs/sigpipe.patch]: refresh the bugs and the solutions after the steps changed
patches:
	@tests/tools/steps/patches.sh refresh $(PATCH)

## clean: remove everything that was built
clean:
	@for step in $(STEPS); do $(MAKE) -s -C $$step clean; done
	rm -rf build

## help: show this list
help:
	@awk -F': ' '/^## / { printf "make %s\n    %s\n", substr($$1, 4), substr($$0, length($$1) + 3) }' \
		$(filter Makefile tests/%.mk,$(MAKEFILE_LIST))

include $(wildcard tests/*.mk tests/*/*.mk tests/tools/*/*.mk)
