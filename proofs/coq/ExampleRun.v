(** * A run that meets every hypothesis of the theorem

    Two steps in the plane. Each clips a negative eigenvalue, in a basis that is not the previous one. *)
From Coq Require Import QArith.
From LMNN Require Import Base Frobenius Average Fractions Executable Refinement ByComputation.

Section Numbers.
Local Open Scope Q_scope.

(** The points (0, 0), (2, -1) and (1, 0) with labels A A B, the target 0 -> 1, and mu = 1/2. *)
Definition plane :=
  QProblem (table [:: [:: 0; 0]; [:: 2; -1]; [:: 1; 0]]) [:: 0; 0; 1]%N [:: (0, 1)]%N (1 # 2).

Definition two_sizes := vector [:: 3 # 11; 21 # 110].

(** U_t and the eigenvalues of M_t - eta_t G_t. *)
Definition decomposition (t : nat) :=
  if t is 0%N then Eigen (table [:: [:: 4 # 5; -3 # 5]; [:: 3 # 5; 4 # 5]]) (vector [:: 5 # 11; -15 # 22])
  else Eigen (table [:: [:: 3 # 5; -4 # 5]; [:: 4 # 5; 3 # 5]]) (vector [:: 93 # 220; -91 # 110]).

Definition three_iterates (t : nat) := table (nth [::] [::
  [:: [:: 1; 0]; [:: 0; 0]];
  [:: [:: 16 # 55; 12 # 55]; [:: 12 # 55; 9 # 55]];
  [:: [:: 837 # 5500; 279 # 1375]; [:: 279 # 1375; 372 # 1375]]] t).

(** c v v^T for v = (a, b), as a witness that a matrix is PSD. *)
Definition rank_one c a b := Eigen (table [:: [:: a]; [:: b]]) (vector [:: c]).

(** It puts the target at distance 0 and the impostor on the margin. *)
Definition best_metric := table [:: [:: 1; 2]; [:: 2; 4]].
Definition start_witness := rank_one 1 1 0.
Definition metric_witness := rank_one 1 1 2.
Definition slope_witness := rank_one (1 # 2) 2 (-1).
End Numbers.

Theorem hypotheses_met K : Claim.example_run K.
Proof.
pose P := problem_of K 2 3 plane; pose M t := matrix_of K 2 (three_iterates t).
have validP : valid P by apply: test_valid_sound.
have [b best_b] := @best_found _ _ _ P 2 M isT.
exists P, (fun t => value K (two_sizes t)), M, b, (matrix_of K 2 best_metric); split; split=> //.
- exact: test_steps_sound.
- by apply: (@test_run_sound _ _ _ _ _ _ _ start_witness decomposition); vm_compute.
- by apply: (@test_minimiser_sound _ _ _ _ _ metric_witness [::] slope_witness validP); vm_compute.
- by rewrite -!F_correct -value_less; vm_compute.
- move=> t t_lt; rewrite -unprojected_correct; apply/eqP=> /(congr1 mxtrace)/eqP.
  by rewrite -!trace_correct -value_equal; case: t t_lt => [|[|//]] _; vm_compute.
Qed.
