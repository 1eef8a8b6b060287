(** * Writes the checker as OCaml. Only Coq's own modules say how numbers and strings are represented. *)
From Coq Require Import ExtrOcamlBasic ExtrOcamlZBigInt ExtrOcamlNatBigInt ExtrOcamlNativeString.
From LMNN.checker Require Import Checker Report.

Extraction "extracted.ml" check_file report table.
