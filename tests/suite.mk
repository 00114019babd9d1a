# The test suite. Variables given to make reach the scripts through the environment.

.PHONY: setup test soak

## setup: install Criterion, which the tests need, if it is missing (Debian and Ubuntu)
setup:
	@tests/support/setup.sh --install

# `make -j setup test` must still install first.
test soak: | $(filter setup,$(MAKECMDGOALS))

## test [STEP=04] [SAN=address|thread] [FILTER=echo/*] [MODE=edge] [DIR=~/lab]: run the tests
test:
	@tests/run.sh --any-program $(or $(STEP_DIR),$(STEPS))

## soak [STEP=07] [CONNECTIONS=100000] [SEED=1] [MODE=edge] [SAN=address]: look for slow leaks
soak:
	@tests/soak/soak.sh $(or $(STEP_DIR),$(lastword $(STEPS)))
