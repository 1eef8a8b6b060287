(** * A sketch bounds the product from above *)
From LMNN.checker Require Export SoundArrays.

Section Sketch.
Context {K : realFieldType} {d : nat}.
Local Notation integer := (@integer K).
Local Notation num := (@num K).

Lemma in_unitsP e a : exists2 rest, `|rest| <= 1 & num a = (integer (in_units e a) + rest) * 2 ^ int_of_Z e.
Proof.
case: a => m e'; rewrite /in_units; cbn [mantissa exponent]; have [finer | coarser] := Z.le_gt_cases e e'.
  by exists 0; rewrite ?normr0 ?ler01 // addr0 (num_shift m finer).
rewrite Z.shiftl_div_pow2; last lia.
set unit := Z.pow _ _; have unit_gt0 : Z.lt Z0 unit by apply: Z.pow_pos_nonneg; lia.
have unitE : 2 ^ int_of_Z e = integer unit * 2 ^ int_of_Z e'.
  by rewrite integer_pow -?power_add ?ltr0n //; [congr (_ ^ _) |]; lia.
clearbody unit; have positive : 0 < integer unit by rewrite ltr0z; lia.
exists (integer (Z.modulo m unit) / integer unit).
  rewrite normf_div (gtr0_norm positive) ler_pdivr_mulr // mul1r -integer_abs -integer_le.
  by have := Z.mod_pos_bound m unit unit_gt0; lia.
rewrite unitE mulrA mulrDl divfK ?gt_eqF // -integerM -integerD Z.mul_comm -Z.div_mod //; lia.
Qed.

Lemma rough_product (m k rest rest' : K) : `|rest| <= 1 -> `|rest'| <= 1 ->
  (m + rest) * (k + rest') <= m * k + ((`|m| + 1) + (`|k| + 1)).
Proof.
have small (a b : K) : `|b| <= 1 -> a * b <= `|a| by move=> ?; rewrite (le_trans (ler_norm _)) // normrM ler_pimulr.
move=> le1 le1'; have cross := ler_add (ler_add (small m _ le1') (small k _ le1)) (le_trans (small rest _ le1') le1).
by apply: (by_slack (addr_ge0 (slack_of cross) ler01)); move: `|m| `|k| => ? ?; ring.
Qed.

Lemma zdot_map A (f g : A -> Z) l sum :
  integer (zdot (map f l) (map g l) sum) = integer sum + \sum_(a <- l) integer (f a) * integer (g a).
Proof. by elim: l sum => [|a l IH] sum /=; rewrite ?big_nil ?addr0 // IH big_cons integerD integerM addrA. Qed.

Lemma allowanceE scales unit v : integer (allowance (sketch_with d scales unit v))
  = \sum_(i < d) (`|integer (in_units (unit (nth Z0 scales i)) (nth d0 v i))| + 1).
Proof.
rewrite (@fold_adds _ _ _ integer (fun k => `|integer k| + 1)) => [|sum k]; last by rewrite !integerD integer_abs.
by rewrite add0r sum_zip_with.
Qed.

Theorem product_aboveP scales z x : dot (column d z) (column d x) <= num (product_above d scales z (sketch_point d scales x)).
Proof.
rewrite /product_above /sketch_point; move: (Z.sub (magnitude _) _) => e.
rewrite -num_vdot vdot_sum [X in _ <= X]/Acceptance.num; cbn [mantissa exponent].
rewrite ![wholes _]zip_withE zdot_map integerD !allowanceE -[d in iota _ d]subn0 big_mkord addrC -!big_split mulr_suml.
apply: ler_sum => i _; rewrite /coordinate !List_nthE; move: (nth Z0 scales i) => s.
have [rest le1 ->] := in_unitsP (Z.sub e s) (nth d0 z i); have [rest' le1' ->] := in_unitsP s (nth d0 x i).
by rewrite mulrACA -power_add ?ltr0n // Z.sub_add ler_pmul2r ?power_gt0 //; apply: rough_product.
Qed.
End Sketch.
