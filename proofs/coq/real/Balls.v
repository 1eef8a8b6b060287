(** * The rules of ball.py keep the true value inside the ball *)
From Flocq Require Import Core.
From LMNN.real Require Import Outward.

Lemma holds_ge0 {a r x} : holds a r x -> 0 <= r.
Proof. exact: Rle_trans (Rabs_pos _). Qed.

Lemma holds_via {s a x} r r' total : Rabs (s - a) <= r -> holds a r' x -> r + r' <= total -> holds s total x.
Proof. by move=> *; by_signs. Qed.

Lemma addition_covers y : Rabs (fl y - y) <= (1 + / 2 ^ 23) * bounds.addition (fl y) + / 2 ^ 590.
Proof.
have size_ge0 := Rabs_pos (fl y); have := fl_lower (Rabs (fl y) * / 2 ^ 53); have := fl_error y.
have : Rabs y <= Rabs (fl y) + Rabs (fl y - y) by by_signs.
by rewrite /bounds.addition /bounds.U; lra.
Qed.

(** An error that is covered but for a few roundings is covered once the bound is pushed outward. *)
Lemma outward_holds s x b : Rabs (s - x) <= (1 + 6 * / 2 ^ 23) * b + / 2 ^ 580 ->
  holds s (bounds.outward b) x.
Proof.
by rewrite /holds Rabs_minus_sym; have := Rabs_pos (x - s); have := outward_lower b; lra.
Qed.

Theorem addition_holds y : holds (fl y) (bounds.outward (bounds.addition (fl y))) y.
Proof. by apply: outward_holds; have := addition_covers y; have := Rabs_pos (fl y - y); lra. Qed.

Theorem summed_holds {I k} {l : list I} {t s m magnitudes} : moderate k l ->
  summed k l t s -> summed k l m magnitudes -> (forall i, Rabs (t i) = m i) ->
  holds s (bounds.outward (bounds.product magnitudes k)) (sum l t).
Proof.
move=> sizes of_t of_m /(product_covers sizes of_t of_m) covered.
by apply: outward_holds; have := Rabs_pos (s - sum l t); lra.
Qed.

Theorem add_holds a ra x b rb y : holds a ra x -> holds b rb y ->
  let s := fl (a + b) in holds s (bounds.outward (fl (fl (bounds.addition s + ra) + rb))) (x + y).
Proof.
move=> in_a in_b s; have ra_ge0 := holds_ge0 in_a; have rb_ge0 := holds_ge0 in_b; apply: outward_holds.
have : Rabs (s - (x + y)) <= Rabs (s - (a + b)) + ra + rb by by_signs.
have := addition_covers (a + b); have := Rabs_pos (s - (a + b)); rewrite -/s.
by have := fl_lower (bounds.addition s + ra); have := fl_lower (fl (bounds.addition s + ra) + rb); lra.
Qed.

Theorem sum_holds_computed I k l (a ra x : I -> R) s magnitudes radii :
  moderate k l -> (forall i, holds (a i) (ra i) (x i)) ->
  summed k l a s -> summed k l (fun i => Rabs (a i)) magnitudes -> summed k l ra radii ->
  holds s (bounds.outward (fl (bounds.product magnitudes k + radii))) (sum l x).
Proof.
move=> sizes each of_mids of_sizes of_radii; apply: outward_holds.
have : Rabs (s - sum l x) <= Rabs (s - sum l a) + sum l ra by have ? := sum_holds l _ _ _ each; by_signs.
have := product_covers sizes of_mids of_sizes (fun _ => eq_refl); have := Rabs_pos (s - sum l a).
have := summed_lower sizes (fun i => holds_ge0 (each i)) of_radii.
by have := fl_lower (bounds.product magnitudes k + radii); lra.
Qed.

(** |(a + alpha)(b + beta) - a b| <= |a| |beta| + |alpha| (|b| + |beta|), where the last sum is rounded. *)
Lemma term_holds {a ra x b rb y} : holds a ra x -> holds b rb y -> is_float b -> is_float rb ->
  holds (a * b) (Rabs a * rb + (1 + / 2 ^ 52) * (ra * fl (Rabs b + rb))) (x * y).
Proof.
move=> in_a in_b float_b float_rb; have rb_ge0 := holds_ge0 in_b.
have error := fl_sum_error _ _ (generic_format_abs _ _ _ float_b) float_rb.
have y_le : Rabs y <= (1 + / 2 ^ 52) * fl (Rabs b + rb) by by_signs.
rewrite /holds (_ : x * y - a * b = a * (y - b) + (x - a) * y); first ring.
apply: Rle_trans (Rabs_triang _ _) _.
by have := abs_product _ _ _ _ in_a y_le; have := abs_product a _ _ _ (Rle_refl _) in_b; lra.
Qed.

Theorem product_holds : Claim.ball_product.
Proof.
move=> I k l a ra x b rb y s magnitudes from_b from_a sizes in_a in_b floats of_mids of_sizes of_b of_a.
have b_ge0 i : 0 <= Rabs (a i) * rb i by apply: Rmult_le_pos (Rabs_pos _) (holds_ge0 (in_b i)).
have a_ge0 i : 0 <= ra i * fl (Rabs (b i) + rb i).
  apply: Rmult_le_pos (holds_ge0 (in_a i)) _; apply: rounded_ge0.
  exact: Rplus_le_le_0_compat (Rabs_pos _) (holds_ge0 (in_b i)).
have := sum_holds l _ _ _ (fun i => term_holds (in_a i) (in_b i) (proj1 (floats i)) (proj2 (floats i))).
rewrite sum_add sum_scale => inside.
have covered := product_covers sizes of_mids of_sizes (fun i => Rabs_mult _ _).
apply: (holds_via _ _ _ covered inside); move: covered (Rabs_pos (s - sum l (fun i => a i * b i))).
have := summed_lower sizes b_ge0 of_b; have := summed_lower sizes a_ge0 of_a.
set first := _ magnitudes k; have := outward_lower (fl (fl (first + from_b) + from_a)).
by have := fl_lower (first + from_b); have := fl_lower (fl (first + from_b) + from_a); lra.
Qed.

Theorem square_holds : Claim.ball_square.
Proof.
move=> I k l a ra x s crossed radii sizes in_a of_mids of_crossed of_radii.
have each i : holds (a i * a i) (2 * (Rabs (a i) * ra i) + ra i * ra i) (x i * x i).
  have total : Rabs (x i + a i) <= 2 * Rabs (a i) + ra i by move: (in_a i); clear=> ?; by_signs.
  rewrite /holds (_ : x i * x i - a i * a i = (x i - a i) * (x i + a i)); first ring.
  by have := abs_product _ _ _ _ (in_a i) total; lra.
have := sum_holds l _ _ _ each; rewrite sum_add sum_scale => inside.
have covered := product_covers sizes of_mids of_mids (fun i => Rabs_pos_eq _ (Rle_0_sqr (a i))).
apply: (holds_via _ _ _ covered inside); move: covered (Rabs_pos (s - sum l (fun i => a i * a i))).
have := summed_lower sizes (fun i => Rmult_le_pos _ _ (Rabs_pos (a i)) (holds_ge0 (in_a i))) of_crossed.
have := summed_lower (t := fun i => ra i * ra i) sizes (fun i => Rle_0_sqr (ra i)) of_radii.
set first := _ s k; have := outward_lower (fl (first + fl (2 * crossed + radii))).
by have := fl_lower (2 * crossed + radii); have := fl_lower (first + fl (2 * crossed + radii)); lra.
Qed.

Theorem scaled_holds : Claim.scaled_matrix.
Proof.
move=> a ra x e float_a in_a; have power_gt0 := bpow_gt_0 radix2 e.
have inside : holds (a * bpow radix2 e) (ra * bpow radix2 e) (x * bpow radix2 e).
  by rewrite /holds -Rmult_minus_distr_r; apply: abs_product in_a _; by_signs.
apply: (holds_via _ _ _ (fl_scale_error a e float_a) inside); have := holds_ge0 inside.
by have := fl_lower (ra * bpow radix2 e); have := outward_lower (fl (ra * bpow radix2 e)); lra.
Qed.

Theorem scaled_off_by : Claim.scaled_row.
Proof.
move=> x centre e float_x float_centre; have power_gt0 := bpow_gt_0 radix2 e.
have centred : after 1 (Rabs (x - centre)) (x - centre) (fl (x - centre)).
  have := fl_sum_error _ _ float_x (generic_format_opp _ _ _ float_centre).
  by rewrite /near /growth /roundoff /Rminus; lra.
have := after_mul centred (after_exact _ (bpow radix2 e) (Rle_refl _)); rewrite -Rabs_mult.
have size_ge0 := Rabs_pos ((x - centre) * bpow radix2 e).
move=> /(after_weaken 1 (Rabs ((x - centre) * bpow radix2 e) + / 2 ^ 760))/(_ (le_n _) ltac:(lra)).
by move=> /after_fl/(_ ltac:(lra))[_ []].
Qed.
