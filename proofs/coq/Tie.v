(** * The questions that the tie asks about the checker's numbers, and what the answer [true] proves *)
From Coq Require Import QArith.
From LMNN Require Import Base Fractions Executable Refinement ByComputation.

Section Tie.
Variables (d n : nat) (P : qproblem).

Definition F_is M v := qequal (qF d n P M) v.
Definition G_is M given A := same d (qG d n P M given) A.
Definition kappa_is M given v := qequal (qkappa d n P M given) v.
Definition B_data_is v := qequal (qB_data d n P) v.
Definition W_is T eta M given eps v := qequal (qW d n P T eta M given eps) v.

(** The ledger's hypothesis on one step, given the matrix in it as a sum of squares. *)
Definition step_passes eta (M : nat -> qmatrix) (given : nat -> kinks) (eps : nat -> Q) t squares :=
  let Y := qstep (M t) (eta t) (qG d n P (M t) (given t)) in
  all (fun kink => in_unit kink.2) (given t) &&
  test_PSD d (fun a b => M t.+1 a b - Y a b + (if a == b then eps t else 0))%F squares.

Variable K : realFieldType.
Local Notation value := (value K).
Local Notation matrix_of := (matrix_of K d).
Local Notation problem := (problem_of K d n P).
Local Notation kinked M given := (@kinked K d n P (matrix_of M) given).

Theorem F_tied M v : F_is M v -> F problem (matrix_of M) = value v.
Proof. by rewrite /F_is (value_equal K) F_correct => /eqP. Qed.

Theorem G_with_tied M given A : G_is M given A -> G_with problem (kinked M given) = matrix_of A.
Proof. by move/(same_correct K)<-; rewrite G_with_correct. Qed.

Theorem G_tied M A : G_is M [::] A -> G problem (matrix_of M) = matrix_of A.
Proof. exact: G_with_tied. Qed.

Theorem kappa_tied M given v : kappa_is M given v -> kappa problem (matrix_of M) (kinked M given) = value v.
Proof. by rewrite /kappa_is (value_equal K) kappa_correct => /eqP. Qed.

Theorem B_data_tied v : B_data_is v -> B_data problem = value v.
Proof. by rewrite /B_data_is (value_equal K) B_data_correct => /eqP. Qed.

Theorem W_tied T eta M given eps v : W_is T eta M given eps v ->
  W problem T (fun t => value (eta t)) (fun t => matrix_of (M t))
    (fun t => kinked (M t) (given t)) (fun t => value (eps t)) = value v.
Proof. by rewrite /W_is (value_equal K) W_correct => /eqP. Qed.

Theorem step_tied eta M given eps t squares : step_passes eta M given eps t squares ->
  checked_step problem (fun t => value (eta t)) (fun t => matrix_of (M t))
    (fun t => kinked (M t) (given t)) (fun t => value (eps t)) t.
Proof.
case/andP=> in_range /(test_PSD_sound K) psd_sum; split; first exact: kinked_weights.
move: psd_sum; congr PSD; rewrite /Y -G_with_correct -step_correct; apply/matrixP=> a b.
by rewrite !mxE valueD valueB (fun_if value) value0 mulrb.
Qed.
End Tie.
