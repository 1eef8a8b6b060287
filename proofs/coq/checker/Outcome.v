(** * A check either yields a value, or names what failed *)
From LMNN.checker Require Export Dyadic.

Inductive outcome (A : Type) :=
| Passed (value : A)
| Failed (check : string) (step : option nat) (reason : string).
Arguments Passed {A}.
Arguments Failed {A}.

Definition and_then {A B} (first : outcome A) (rest : A -> outcome B) : outcome B :=
  match first with
  | Passed a => rest a
  | Failed check step reason => Failed check step reason
  end.

Definition require (test : bool) (check reason : string) : outcome unit :=
  if test then Passed tt else Failed check None reason.

Definition at_step {A} (t : nat) (result : outcome A) : outcome A :=
  match result with
  | Passed a => Passed a
  | Failed check _ reason => Failed check (Some t) reason
  end.

Notation "'bind' a <- first ;; rest" := (and_then first (fun a => rest))
  (at level 200, a name, first at level 100, rest at level 200).
Notation "'ensure' first ;; rest" := (and_then first (fun _ : unit => rest))
  (at level 200, first at level 100, rest at level 200).
