(** * The theorem's hypotheses as tests that Coq can run on a concrete example *)
From Coq Require Import QArith.
From LMNN Require Import Base Frobenius Cone Clipping Objective Fractions Executable Refinement.

Record eigen := Eigen { vectors : qmatrix; values : nat -> Q }.

Section Tests.
Variables (d n : nat) (P : qproblem).
Local Open Scope fraction_scope.

Definition in_unit a := ~~ qless a 0 && ~~ qless 1 a.
Definition qclipped e := qspectral d (vectors e) (fun k => qpos (values e k)).

(** A is PSD if it is the result of some clipping. *)
Definition test_PSD A e := same d A (qclipped e).

Definition test_valid := in_unit (qmu P) &&
  all (fun ij => (ij.2 != ij.1) && (nth 0%N (qlabels P) ij.2 == nth 0%N (qlabels P) ij.1)) (qtargets P).

Definition test_steps T eta := (0 < T)%N && below T (fun t => qpositive (eta t)).

Definition unprojected M eta := qstep M eta (qG d n P M [::]).
Definition test_step M eta e M' := [&&
  same d (qspectral d (fun a k => vectors e k a) (fun=> 1)) (fun a b => if a == b then 1 else 0),
  same d (unprojected M eta) (qspectral d (vectors e) (values e)) & same d M' (qclipped e)].
Definition test_run T eta (M : nat -> qmatrix) start e :=
  test_PSD (M 0%N) start && below T (fun t => test_step (M t) (eta t) (e t) (M t.+1)).

(** The optimality conditions: some subgradient at M is PSD and perpendicular to M. *)
Definition test_minimiser M of_M given of_G := let G := qG d n P M given in
  [&& test_PSD M of_M, test_PSD G of_G, all (fun kink => in_unit kink.2) given,
      qequal (qkappa d n P M given) 0 & qequal (qdot d G M) 0].
End Tests.

Section Soundness.
Variables (K : realFieldType) (d n : nat) (P : qproblem).
Local Notation value := (value K).
Local Notation matrix_of := (matrix_of K d).
Local Notation problem := (problem_of K d n P).

Lemma in_unit_sound a : in_unit a -> 0 <= value a <= 1.
Proof. by rewrite /in_unit !(value_less K) -!leNgt value0 value1. Qed.

Lemma clipped_correct e : matrix_of (qclipped d e) = clipped (matrix_of (vectors e)) (row_of K d (values e)).
Proof. by rewrite spectral_correct; congr spectral; apply/rowP=> k; rewrite !mxE value_pos. Qed.

Lemma unprojected_correct M eta :
  matrix_of (unprojected d n P M eta) = matrix_of M - value eta *: G problem (matrix_of M).
Proof. by rewrite step_correct G_correct. Qed.

Lemma test_PSD_sound A e : test_PSD d A e -> PSD (matrix_of A).
Proof. by move/(same_correct K)->; rewrite clipped_correct; apply: PSD_clipped. Qed.

Lemma test_valid_sound : test_valid P -> valid problem.
Proof. by case/andP=> /in_unit_sound mu01 /allP each; split=> // i j /each/andP[? /eqP]. Qed.

Lemma test_steps_sound T eta : test_steps T eta -> steps T (fun t => value (eta t)).
Proof. by case/andP=> T_gt0 /belowP each; split=> // t /each; rewrite (value_positive K). Qed.

Lemma test_run_sound T eta M start e : test_run d n P T eta M start e ->
  exact_run problem T (fun t => value (eta t)) (fun t => matrix_of (M t)).
Proof.
case/andP=> /test_PSD_sound psd_start /belowP each; split=> // t /each/and3P[].
move=> /(same_correct K) orthonormal /(same_correct K) decomposed /(same_correct K) next.
exists (matrix_of (vectors (e t))), (row_of K d (values (e t))); split.
- apply/matrixP=> a b; move/matrixP/(_ a b): orthonormal.
  rewrite !mxE (fun_if value) value0 value1 value_sum -mulrb => <-.
  by apply: eq_bigr => k _; rewrite !mxE !valueM value1 mulr1.
- by rewrite -unprojected_correct decomposed spectral_correct.
- by rewrite next clipped_correct.
Qed.

Lemma kinked_weights M given : all (fun kink => in_unit kink.2) given -> weights (@kinked K d n P M given).
Proof.
move=> each i j l; rewrite /kinked; elim: given each => [_ | [key g] rest IH /andP[g01 /IH]].
  exact: gammas_weights.
by rewrite [kink_weight (_ :: _) _]/=; case: ifP => // _ _; apply: in_unit_sound.
Qed.

Lemma test_minimiser_sound M of_M given of_G :
  valid problem -> test_minimiser d n P M of_M given of_G -> minimiser problem (matrix_of M).
Proof.
move=> validP /and5P[/test_PSD_sound psdM /test_PSD_sound psdG /(kinked_weights (matrix_of M)) g01].
rewrite !(value_equal K) value0 kappa_correct dot_correct => /eqP tight /eqP perpendicular.
split=> // Z psdZ; apply: le_trans (weighted_tangent validP (matrix_of M) Z g01).
by rewrite tight -G_with_correct dotDr dotNr perpendicular !subr0 ler_addl dot_PSD.
Qed.
End Soundness.
