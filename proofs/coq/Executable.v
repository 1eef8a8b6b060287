(** * Copies of the definitions that compute, on fractions, for the examples

    Nothing here need be read to trust a result: Refinement.v proves each copy equal to its original. *)
From Coq Require Import QArith.
From LMNN Require Import Base Fractions.
Local Open Scope fraction_scope.

Definition qmatrix := nat -> nat -> Q.
Definition qweights := nat -> nat -> nat -> Q.
Definition vector (entries : seq Q) : nat -> Q := nth 0 entries.
Definition table (rows : seq (seq Q)) : qmatrix := fun a => vector (nth [::] rows a).

(** The same d x d matrix, with each entry computed once. *)
Definition tabulate d (A : qmatrix) : qmatrix := table (mkseq (fun a => mkseq (A a) d) d).

Record qproblem := QProblem { qpoints : qmatrix; qlabels : seq nat; qtargets : seq (nat * nat); qmu : Q }.

(** A few hinges (i, j, l), each with a weight of its own. *)
Definition kinks := seq (nat * nat * nat * Q).
Fixpoint kink_weight (given : kinks) ijl : option Q :=
  if given is (key, g) :: rest then if key == ijl then Some g else kink_weight rest ijl else None.

Section Copies.
Variables (d n : nat) (P : qproblem).
Local Notation x := (qpoints P).
Local Notation y := (nth 0%N (qlabels P)).
Local Notation mu := (qmu P).

Definition qdot (A B : qmatrix) := qsum d xpredT (fun a => qsum d xpredT (fun b => A a b * B a b)).
Definition qtrace (A : qmatrix) := qsum d xpredT (fun a => A a a).
Definition qspectral (U : qmatrix) lambda : qmatrix :=
  fun a b => qsum d xpredT (fun k => U a k * lambda k * U b k).

Definition qpairs f := qsum n xpredT (fun i => qsum n (fun j => (i, j) \in qtargets P) (f i)).
Definition qtriples f := qpairs (fun i j => qsum n (fun l => y l != y i) (f i j)).
Definition qmix pull push := (1 - mu) * qpairs pull + mu * qtriples push.

Definition qC i j : qmatrix := fun a b => (x i a - x j a) * (x i b - x j b).
Definition qq M i j := qdot M (qC i j).

(** A [let] outside a [fun] is computed once, and not again for each triple. *)
Definition qh M : qweights := let q := tabulate n (qq M) in fun i j l => 1 + q i j - q i l.

Definition qF M := let h := qh M in qmix (qq M) (fun i j l => qpos (h i j l)).
Definition qB_data := qmix (fun i j => qtrace (qC i j)) (fun i j l => qtrace (qC i j) + qtrace (qC i l)).

Definition qkinked M given : qweights := let h := qh M in
  fun i j l => if kink_weight given (i, j, l) is Some g then g else qgamma (h i j l).
Definition qG M given : qmatrix := let g := qkinked M given in tabulate d (fun a b =>
  qmix (fun i j => qC i j a b) (fun i j l => g i j l * (qC i j a b - qC i l a b))).
Definition qkappa M given := let h := qh M in let g := qkinked M given in
  mu * qtriples (fun i j l => qpos (h i j l) - g i j l * h i j l).

Definition qstep (M : qmatrix) eta (G : qmatrix) : qmatrix := fun a b => M a b - eta * G a b.

Variables (T : nat) (eta : nat -> Q) (M : nat -> qmatrix).

Definition qA := qsum T xpredT eta.
Definition qlimit := qB_data * qB_data * qsum T xpredT (fun t => eta t * eta t).
Definition qdistance (Z : qmatrix) := let D := qstep (M 0%N) 1 Z in qdot D D.
End Copies.

Definition below n (p : pred nat) := all p (iota 0 n).
Definition same d (A B : qmatrix) := below d (fun a => below d (fun b => qequal (A a b) (B a b))).
