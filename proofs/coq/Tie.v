(** * The questions that the tie asks about the checker's numbers, and what the answer [true] proves *)
From Coq Require Import QArith.
From LMNN Require Import Base Ledger Fractions Executable Refinement ByComputation.

Section Tie.
Variables (K : realFieldType) (d n : nat) (P : qproblem).
Local Notation value := (value K).
Local Notation matrix_of := (matrix_of K d).
Local Notation problem := (problem_of K d n P).
Local Notation kinked M given := (@kinked K d n P (matrix_of M) given).

(** ** At one matrix *)

Definition F_is M v := qequal (qF d n P M) v.
Theorem F_tied M v : F_is M v -> F problem (matrix_of M) = value v.
Proof. by rewrite /F_is (value_equal K) F_correct => /eqP. Qed.

Definition G_is M given A := same d (qG d n P M given) A.
Theorem G_with_tied M given A : G_is M given A -> G_with problem (kinked M given) = matrix_of A.
Proof. by move/(same_correct K)<-; rewrite G_with_correct. Qed.

Theorem G_tied M A : G_is M [::] A -> G problem (matrix_of M) = matrix_of A.
Proof. exact: G_with_tied. Qed.

Definition kappa_is M given v := qequal (qkappa d n P M given) v.
Theorem kappa_tied M given v :
  kappa_is M given v -> kappa problem (matrix_of M) (kinked M given) = value v.
Proof. by rewrite /kappa_is (value_equal K) kappa_correct => /eqP. Qed.

Definition B_data_is v := qequal (qB_data d n P) v.
Theorem B_data_tied v : B_data_is v -> B_data problem = value v.
Proof. by rewrite /B_data_is (value_equal K) B_data_correct => /eqP. Qed.

(** ** Over a run *)

Variables (T : nat) (eta : nat -> Q) (M : nat -> qmatrix) (given : nat -> kinks) (eps : nat -> Q).
Local Notation sizes := (fun t => value (eta t)).
Local Notation iterates := (fun t => matrix_of (M t)).
Local Notation g := (fun t => kinked (M t) (given t)).
Local Notation shifts := (fun t => value (eps t)).
Local Notation W := (W problem T sizes iterates g shifts).
Local Notation qW := (qW d n P T eta M given eps).
Local Notation qlimit := (qlimit d n P T eta).

Definition W_is v := qequal qW v.
Theorem W_tied v : W_is v -> W = value v.
Proof. by rewrite /W_is (value_equal K) W_correct => /eqP. Qed.

Definition limit_is v := qequal qlimit v.
Theorem limit_tied v : limit_is v -> B_data problem ^+ 2 * (\sum_(t < T) value (eta t) ^+ 2) = value v.
Proof. by rewrite /limit_is (value_equal K) limit_correct => /eqP. Qed.

Definition best_is b := let F t := qF d n P (M t) in
  [&& (b < T)%N, below T (fun t => ~~ qless (F t) (F b)) & below b (fun t => qless (F b) (F t))].
Theorem best_tied b : best_is b -> best problem T iterates b.
Proof.
have lower A B : qless (qF d n P A) (qF d n P B) = (F problem (matrix_of A) < F problem (matrix_of B)).
  by rewrite (value_less K); congr (_ < _); apply: F_correct.
case/and3P=> b_lt /belowP least /belowP first; split=> [//| t /least | t /first].
- by rewrite lower -leNgt.
- by rewrite lower.
Qed.

(** The ledger's hypothesis on one step, given the matrix in it as a sum of squares. *)
Definition step_passes t squares :=
  let Y := qstep (M t) (eta t) (qG d n P (M t) (given t)) in
  all (fun kink => in_unit kink.2) (given t) &&
  test_PSD d (fun a b => M t.+1 a b - Y a b + (if a == b then eps t else 0))%F squares.
Theorem step_tied t squares : step_passes t squares -> checked_step problem sizes iterates g shifts t.
Proof.
case/andP=> in_range /(test_PSD_sound K) psd_sum; split; first exact: kinked_weights.
move: psd_sum; congr PSD; rewrite /Y -G_with_correct -step_correct; apply/matrixP=> a b.
by rewrite !mxE valueD valueB (fun_if value) value0 mulrb.
Qed.

(** ** Quotients, which the checker knows only between two ends *)

Definition encloses low high top bottom :=
  [&& qpositive bottom, ~~ qless top (low * bottom)%F & ~~ qless (high * bottom)%F top].
Lemma encloses_sound low high top bottom :
  encloses low high top bottom -> value low <= value top / value bottom <= value high.
Proof.
case/and3P; rewrite (value_positive K) !(value_less K) -!leNgt !valueM => positive above below.
by rewrite ler_pdivl_mulr // ler_pdivr_mulr // above.
Qed.

Definition F_average_in low high :=
  encloses low high (qF_scaled d n P (qA T eta) (qweighted d T eta M)) (qA T eta).
Theorem F_average_tied low high :
  F_average_in low high -> value low <= F problem (average T sizes iterates) <= value high.
Proof.
move=> enclosed; have /and3P[+ _ _] := enclosed; rewrite (value_positive K) => A_gt0.
have := encloses_sound enclosed.
by rewrite F_scaled_correct // [_ / _]mulrC mulKf ?gt_eqF // weighted_correct A_correct.
Qed.

Definition bound_in total Z low high := encloses low high (qdistance d M Z + total)%F (qA T eta + qA T eta)%F.
Lemma bound_in_sound total Z low high : bound_in total Z low high ->
  value low <= (norm2 (matrix_of (M 0%N) - matrix_of Z) + value total) / (2 * A_T T sizes) <= value high.
Proof. by move/encloses_sound; rewrite 2!valueD distance_correct A_correct mulr_natl mulr2n. Qed.

Definition ledger_bound_in := bound_in qW.
Theorem ledger_bound_tied Z low high : ledger_bound_in Z low high ->
  value low <= (norm2 (matrix_of (M 0%N) - matrix_of Z) + W) / (2 * A_T T sizes) <= value high.
Proof. by move/bound_in_sound; rewrite W_correct. Qed.

Definition theorem_bound_in := bound_in qlimit.
Theorem theorem_bound_tied Z low high : theorem_bound_in Z low high ->
  value low <= bound problem T sizes iterates (matrix_of Z) <= value high.
Proof. by move/bound_in_sound; rewrite limit_correct. Qed.

(** ** The verdict: the theorem's inequality for this stored run, at every PSD Z *)

Definition guaranteed b squares := [&& test_valid P, test_steps T eta,
  below T (fun t => step_passes t (squares t)), best_is b & ~~ qless qlimit qW].
Theorem guarantee_tied b squares : guaranteed b squares ->
  forall Z, PSD Z -> gap problem T sizes iterates b Z <= bound problem T sizes iterates Z.
Proof.
case/and5P=> /(test_valid_sound K d n) validP /(test_steps_sound K) positive /belowP each /best_tied best_b.
rewrite (value_less K) -leNgt W_correct limit_correct => W_small Z psdZ.
by apply: (gap_below_bound validP psdZ positive _ best_b W_small) => t /each/step_tied.
Qed.
End Tie.
