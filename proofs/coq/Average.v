(** * The best iterate and the average are both no worse than the weighted mean of the F(M_t) *)
From LMNN Require Import Base Frobenius Cone Objective.

Section Average.
Context {K : realFieldType} {d n : nat} (P : problem K d n).
Variables (T : nat) (eta : nat -> K) (M : nat -> 'M[K]_d).
Local Notation A := (A_T T eta).
Local Notation Mbar := (average T eta M).

(** A later iterate takes over only when it is strictly better. *)
Theorem best_found : (0 < T)%N -> exists b, best P T M b.
Proof.
case: T => // last _; elim: last => [|t [b [b_lt least first]]].
  by exists 0%N; split=> // -[].
have [better | no_better] := ltP (F P (M t.+1)) (F P (M b)).
- have beats_all s : (s < t.+1)%N -> F P (M t.+1) < F P (M s) by move/least; apply: lt_le_trans.
  by exists t.+1; split=> // s; rewrite ltnS leq_eqVlt => /predU1P[-> // | /beats_all/ltW].
- exists b; split=> [|s|//]; first exact: ltnW.
  by rewrite ltnS leq_eqVlt => /predU1P[-> | /least].
Qed.

Hypothesis sizes : steps T eta.

Lemma eta_ge0 (t : 'I_T) : 0 <= eta t.
Proof. by case: sizes => _ eta_gt0; rewrite ltW ?eta_gt0. Qed.

Lemma A_T_gt0 : 0 < A.
Proof.
case: sizes => T_gt0 eta_gt0; rewrite /A_T (bigD1 (Ordinal T_gt0)) //= ltr_paddr ?eta_gt0 //.
by apply: sumr_ge0 => t _; apply: eta_ge0.
Qed.

Lemma average_balances : \sum_(t < T) eta t *: (M t - Mbar) = 0.
Proof.
under eq_bigr do rewrite scalerBr.
by rewrite sumrB -scaler_suml [_ *: Mbar]scalerA mulfV ?gt_eqF ?A_T_gt0 // scale1r subrr.
Qed.

Theorem PSD_mean_shifted (e : nat -> K) : (forall t, (t < T)%N -> PSD (M t + (e t)%:M)) ->
  PSD (Mbar + ((\sum_(t < T) eta t * e t) / A)%:M).
Proof.
move=> each; have -> : Mbar + ((\sum_(t < T) eta t * e t) / A)%:M = A^-1 *: \sum_(t < T) eta t *: (M t + (e t)%:M).
  under [in RHS]eq_bigr do rewrite scalerDr scale_scalar_mx.
  by rewrite big_split /= -raddf_sum scalerDr scale_scalar_mx mulrC.
apply: PSDZ; first by rewrite invr_ge0 ltW ?A_T_gt0.
by apply: PSD_sum => t; apply: PSDZ (eta_ge0 t) (each t _).
Qed.

Theorem PSD_average_shifted e : (forall t, (t < T)%N -> PSD (M t + e%:M)) -> PSD (Mbar + e%:M).
Proof. by move/PSD_mean_shifted; rewrite -mulr_suml mulrAC mulfV ?gt_eqF ?A_T_gt0 // mul1r. Qed.

Lemma PSD_average : (forall t, (t < T)%N -> PSD (M t)) -> PSD Mbar.
Proof.
move=> each; have := @PSD_average_shifted 0; rewrite raddf0 addr0.
by apply=> t /each; rewrite addr0.
Qed.

(** A hinge is affine in M, so its value at the average is the mean of its values. *)
Theorem active_somewhere i j l : 0 < h P Mbar i j l -> exists2 t, (t < T)%N & 0 < h P (M t) i j l.
Proof.
move=> active; have [t | none] := pickP (fun t : 'I_T => 0 < h P (M t) i j l); first by exists t.
have mean : A * h P Mbar i j l = \sum_(t < T) eta t * h P (M t) i j l.
  under eq_bigr do rewrite mulrDr mulr1 -dotZl dotC.
  by rewrite big_split /= -dot_sumr mulrDr mulr1 dotZl mulVKf ?gt_eqF ?A_T_gt0 // dotC.
have := mulr_gt0 A_T_gt0 active; rewrite mean ltNge -oppr_ge0 -sumrN sumr_ge0 // => t _.
by rewrite oppr_ge0 mulr_ge0_le0 ?eta_ge0 // leNgt none.
Qed.

Lemma best_below_mean b : best P T M b -> A * F P (M b) <= \sum_(t < T) eta t * F P (M t).
Proof.
by case=> _ least _; rewrite mulr_suml; apply: ler_sum => t _; rewrite ler_wpmul2l ?eta_ge0 ?least.
Qed.

(** Jensen: each F(M_t) is above the tangent at the average, whose linear terms cancel. *)
Theorem average_below_mean : valid P -> A * F P Mbar <= \sum_(t < T) eta t * F P (M t).
Proof.
move=> validP.
have -> : A * F P Mbar = \sum_(t < T) eta t * (F P Mbar + dot (G P Mbar) (M t - Mbar)).
  under eq_bigr do rewrite mulrDr -dotZr.
  by rewrite big_split /= -mulr_suml -dot_sumr average_balances dot0r addr0.
by apply: ler_sum => t _; rewrite ler_wpmul2l ?eta_ge0 ?tangent.
Qed.

Theorem gap_from_regret b Z total : valid P -> best P T M b ->
  2 * (\sum_(t < T) eta t * (F P (M t) - F P Z)) <= total -> gap P T eta M b Z <= total / (2 * A).
Proof.
move=> validP best_b regret.
suff enough v : A * v <= \sum_(t < T) eta t * F P (M t) -> v - F P Z <= total / (2 * A).
  by rewrite le_maxl !enough ?average_below_mean ?best_below_mean.
move=> below_mean; rewrite ler_pdivl_mulr ?mulr_gt0 ?ltr0n ?A_T_gt0 //; apply: le_trans regret.
rewrite mulrCA ler_pmul2l ?ltr0n // mulrC mulrBr; under eq_bigr do rewrite mulrBr.
by rewrite sumrB -mulr_suml ler_add2r.
Qed.
End Average.
