(** * The last iterate can break the bound

    On a line, 119 short steps circle the minimiser 1/8 and one long step then jumps to 83/32. *)
From Coq Require Import QArith.
From LMNN Require Import Base Frobenius Average Fractions Executable Refinement ByComputation.

Section Numbers.
Local Open Scope Q_scope.

(** The points 0, 1 and 3 with labels A A B, the target 0 -> 1, and mu = 1/4. *)
Definition line := QProblem (table [:: [:: 0]; [:: 1]; [:: 3]]) [:: 0; 0; 1]%N [:: (0, 1)]%N (1 # 4).

Definition short_then_long (t : nat) := if (t < 119)%N then 1 # 8 else 2.

(** A short step adds 5/32 below the minimiser, and takes off 3/32 from there on. *)
Definition circuit := vector [:: 8 # 32; 5 # 32; 2 # 32; 7 # 32; 4 # 32; 1 # 32; 6 # 32; 3 # 32].
Definition position (t : nat) := if t == 0%N then 0 else if t == 120%N then 83 # 32 else circuit (t %% 8).

Definition one_by_one (m : Q) : qmatrix := fun _ _ => m.
Definition own_eigenvalue m := Eigen (one_by_one 1) (fun=> m).
Definition lowest := 1 # 8.

(** At the minimiser the one hinge is at its kink, and this weight makes the slope 0. *)
Definition level : kinks := [:: ((0, 1, 2)%N, 3 # 8)].
End Numbers.

Theorem last_iterate_above_bound K : Claim.last_iterate K.
Proof.
pose P := problem_of K 1 3 line; pose eta t := value K (short_then_long t).
pose M t := matrix_of K 1 (one_by_one (position t)); pose Mstar := matrix_of K 1 (one_by_one lowest).
have validP : valid P by apply: test_valid_sound.
have sizes : steps 120 eta by apply: test_steps_sound; vm_compute.
have run : exact_run P 120 eta M.
  apply: (@test_run_sound _ _ _ _ _ _ _ (own_eigenvalue qzero) (own_eigenvalue \o position \o S)).
  by vm_compute.
have least : minimiser P Mstar.
  apply: (@test_minimiser_sound _ _ _ _ _ (own_eigenvalue lowest) level (own_eigenvalue qzero) validP).
  by vm_compute.
exists P, 120%N, eta, M, Mstar; split; try assumption.
rewrite ltr_pdivr_mulr ?mulr_gt0 ?ltr0n ?(A_T_gt0 sizes) //.
(* Write each side as the value of a fraction, and compare the fractions. *)
have -> : 2 * A_T 120 eta = value K ((1 + 1) * qA 120 short_then_long)%F.
  by rewrite valueM valueD value1 A_correct.
rewrite -(distance_correct _ _ (one_by_one \o position)) -limit_correct.
rewrite -!F_correct -valueB -valueM -valueD -value_less.
by vm_compute.
Qed.
