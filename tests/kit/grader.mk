# The grader. Variables given to make reach its scripts through the environment.

.PHONY: grade

given = $(foreach name,$1,$(if $(filter command line,$(origin $(name))),$(name)))
misspelt = $(filter-out STEP NAME DIR CLASS HIDDEN EDITION TIME_LIMIT JOBS TEST_PATIENCE CC %FLAGS LDLIBS,$(call given,$(.VARIABLES)))

## grade STEP=05|NAME=kv DIR=~/lab5|CLASS=folder [HIDDEN=folder]: give points to one submission, or to a class
# NAME counts only on the command line, because WSL sets it in the environment.
grade: export EXERCISE := $(if $(call given,NAME),$(NAME))
grade:
	@$(if $(misspelt),$(error make grade has no setting called $(misspelt)))tests/kit/grade.sh $(STEP_DIR)
