(** * The hypotheses about computed rows can be met, for one by sums that happen to be exact *)
From LMNN.real Require Import Rounding.

Lemma exact_sum f k terms : adds f k terms (sum terms (fun x => x)).
Proof.
elim: terms => [|x terms IH]; first exact: adds_none.
exact: (adds_join f k (x :: nil) terms _ _ (adds_one f k x) IH).
Qed.

Lemma exactly_summed {I} k (l : list I) t : summed k l t (sum l t).
Proof. by have := exact_sum float64 k (map t l); rewrite sum_map. Qed.

Section Rows.
Variable m : metric.

Lemma some_size a A : exists size, computed_size m a A size.
Proof.
eexists; exists (fun r => sum (seq 0 (dimension m)) (A r)); split=> [r|]; last exact: exactly_summed.
by eexists; split; [apply: exactly_summed | apply: Rle_refl].
Qed.

Theorem some_row x : (forall r, Rabs (x r) <= 1) -> exists a, z a = x /\ computed_row m a.
Proof.
move=> inside; pose row_with s := {| z := x; stored := x; slack := s |}.
have [sizes of_mid] := some_size (row_with 0) (fun r c => Rabs (mid m r c)).
have [unknown of_rad] := some_size (row_with 0) (rad m).
eexists (row_with _); split=> //; split=> [r|]; last by exists sizes, unknown.
split; first exact: inside.
have := after_weaken 2 (Rabs (x r) + / 2 ^ 760) (after_exact _ (x r) (Rle_refl _)).
by case=> [||_ []] //; [lia | lra].
Qed.

Lemma some_image a : exists image, computed_image m a image.
Proof. by eexists (fun c => _) => c; apply: exactly_summed. Qed.

Lemma some_product a b : exists p, computed_product m a b p.
Proof. by have [image of_a] := some_image a; eexists; exists image; split; last apply: exactly_summed. Qed.

Theorem some_distance a b : exists x, computed_distance m a b x.
Proof.
have [[[p ?] [length_a ?]] [length_b ?]] := (some_product a b, some_product a a, some_product b b).
by eexists; exists p, length_a, length_b; split; first left.
Qed.

Theorem some_scan a b f s_a s_b : exists low, scanned m f a b s_a s_b low.
Proof.
have [[[image ?] [length_a ?]] [length_b ?]] := (some_image a, some_product a a, some_product b b).
by eexists; exists image, length_a, length_b; do 3!split=> //; apply: exact_sum.
Qed.
End Rows.
