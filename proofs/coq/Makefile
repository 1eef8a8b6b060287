# Builds the Coq proofs and gates them. docs/explanation/proofs.md explains each part.
PYTHON ?= python3
# checker/driver/Extract.v writes OCaml and proves nothing, so checker/Makefile compiles it.
SOURCES := $(wildcard *.v real/*.v checker/*.v)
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
	find . \( -name '*.vo' -o -name '*.vo[ks]' -o -name '*.glob' -o -name '.*.aux' -o -name '.*.cache' \) -delete
	rm -f .depend

%.vo: %.v _CoqProject
	coqc -q $(COQFLAGS) $<

.depend: $(SOURCES)
	@command -v coqc >/dev/null || { echo "Coq is not installed. docs/explanation/proofs.md gives the packages." >&2; exit 1; }
	@coqdep -Q . LMNN $(SOURCES) > $@

ifneq ($(MAKECMDGOALS),clean)
include .depend
endif
