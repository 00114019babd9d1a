# The labs. Variables given to make reach the script through the environment.

.PHONY: lab

## lab STEP=05 DIR=~/lab5 [FROM=~/lab4] [BLANK=1]: write a copy of a step in which its new layer is left for you to write
lab:
	@tests/kit/lab.sh $(STEP_DIR)
