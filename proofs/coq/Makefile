# Builds the Coq proofs, gates them, and ties them to the checker. docs/coq.md explains each part.
PYTHON ?= python3
SOURCES := $(wildcard *.v)
COQFLAGS := $(filter-out -arg,$(shell cat _CoqProject))

.PHONY: all proofs gate tests clean
.DELETE_ON_ERROR:

all: tests

proofs: $(SOURCES:.v=.vo)

gate: proofs
	$(PYTHON) gate.py

# These files need Coq, so they are named to stay out of a plain `pytest`.
tests: gate
	cd ../.. && $(PYTHON) -m pytest -q $(patsubst ../../%,%,$(wildcard ../../tests/formal/coq_*.py))

clean:
	rm -f *.vo *.vok *.vos *.glob .*.aux .*.cache .depend

%.vo: %.v _CoqProject
	coqc -q $(COQFLAGS) $<

.depend: $(SOURCES)
	@command -v coqc >/dev/null || { echo "Coq is not installed. docs/coq.md gives the packages." >&2; exit 1; }
	@coqdep -Q . LMNN $(SOURCES) > $@

ifneq ($(MAKECMDGOALS),clean)
include .depend
endif
