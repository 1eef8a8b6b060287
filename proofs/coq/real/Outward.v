(** * A bound that is computed in floats falls short by a little, and [outward] makes up for it *)
From LMNN.real Require Export Rounding.

Local Notation U := (/ 2 ^ 53).

Lemma outward_lower b : - / 2 ^ 570 <= b -> (1 + 7 * / 2 ^ 23) * b + / 2 ^ 481 <= bounds.outward b.
Proof.
move=> b_ge; rewrite /bounds.outward /bounds.own_rounding /bounds.underflow.
have := fl_lower (b * (1 + / 2 ^ 20)); have := fl_lower (fl (b * (1 + / 2 ^ 20)) + / 2 ^ 480); lra.
Qed.

(** A computed bound b, and the same times k U, against the real bound B. *)
Lemma times_depth b B k : 0 <= k <= 2 ^ 30 -> 0 <= B -> (1 - slip) * B - / 2 ^ 600 <= b ->
  0 <= k * U * B /\ (1 - 2 * slip) * (k * U * B) - / 2 ^ 599 <= fl (b * (k * U)).
Proof.
move=> shallow B_ge0 close; have exact_ge0 : 0 <= k * U * B by nra.
have : (1 - slip) * (k * U * B) - / 2 ^ 600 <= b * (k * U) by nra.
by have := fl_lower (b * (k * U)); lra.
Qed.

Section Summed.
Context {I : Type} {k : nat} {l : list I} (sizes : moderate k l).

Lemma summed_after {t s} : summed k l t s -> after k (sum l (fun i => Rabs (t i)) + / 2 ^ 600) (sum l t) s.
Proof.
move=> /(after_summed 0 (fun i => Rabs (t i)) (/ 2 ^ 1022) t) close.
apply: after_weaken (close _ _) _ _ => [|i||]; try by case: sizes; lra || lia.
by apply: after_exact; lra.
Qed.

Lemma summed_lower {t s} : (forall i, 0 <= t i) -> summed k l t s ->
  0 <= sum l t /\ (1 - slip) * sum l t - / 2 ^ 600 <= s.
Proof.
move=> t_ge0 /summed_after/after_lower/(_ (proj1 sizes)).
rewrite (sum_ext l (fun i => Rabs (t i)) t) => [i|]; first exact: Rabs_pos_eq.
by have := sum_ge0 l t t_ge0; lra.
Qed.

(** [bounds.summation] is the same function. *)
Lemma product_covers {t s m magnitudes} : summed k l t s -> summed k l m magnitudes ->
  (forall i, Rabs (t i) = m i) ->
    Rabs (s - sum l t) <= (1 + 4 * / 2 ^ 23) * bounds.product magnitudes k + / 2 ^ 590.
Proof.
move=> /summed_after/after_error error tree is_size; have k_ge0 := pos_INR k; have [shallow _] := sizes.
have m_ge0 i : 0 <= m i by rewrite -is_size; apply: Rabs_pos.
have [B_ge0 lower] := summed_lower m_ge0 tree.
have := times_depth _ _ _ (conj k_ge0 shallow) B_ge0 lower; have := error shallow; move: (shallow).
by rewrite (sum_ext l _ _ is_size) /bounds.product /bounds.U /bounds.DEEPEST; lra.
Qed.
End Summed.
