(** * What one rounding does, and what many do to a sum

    A number below the least normal one is rounded no worse than that one is. So underflow needs no account
    of its own: it is enough to count every term as having at least that size. *)
From Flocq Require Import Core Relative Plus_error Mult_error.
From LMNN.real Require Export Sums.

Local Notation U := (/ 2 ^ 53).

(** ** One rounding, from Flocq *)

Lemma roundoff_bpow f : / 2 * bpow radix2 (- precision f + 1) = roundoff f.
Proof. by case: f; rewrite bpow_powerRZ /=; lra. Qed.

Lemma least_normal_bpow f : / 2 * bpow radix2 (least_exponent f) = roundoff f * least_normal f.
Proof.
rewrite bpow_powerRZ; case: f; rewrite /roundoff /least_normal.
- by change (/ 2 * / 2 ^ 1074 = U * / 2 ^ 1022); lra.
- by change (/ 2 * / 2 ^ 149 = / 2 ^ 24 * / 2 ^ 126); lra.
Qed.

Lemma roundoff_gt0 f : 0 < roundoff f.
Proof. by case: f; rewrite /roundoff; lra. Qed.

Lemma least_normal_gt0 f : 0 < least_normal f.
Proof. by case: f; rewrite /least_normal; lra. Qed.

#[local] Instance precision_gt0 f : Prec_gt_0 (precision f).
Proof. by case: f. Qed.

Lemma rounded_0 f : rounded f 0 = 0.
Proof. exact: round_0. Qed.

Lemma rounded_ge0 f x : 0 <= x -> 0 <= rounded f x.
Proof. by rewrite -{2}(rounded_0 f); apply: round_le. Qed.

Lemma rounded_error f x m : Rabs x <= m -> least_normal f <= m -> Rabs (rounded f x - x) <= roundoff f * m.
Proof.
move=> x_le floor; rewrite /rounded.
have [eps [eta []]] := error_N_FLT radix2 (least_exponent f) _ (precision_gt0 f) (fun n => negb (Z.even n)) x.
rewrite roundoff_bpow least_normal_bpow => eps_le [eta_le [/Rmult_integral[] -> ->]].
- have -> : x * (1 + 0) + eta - x = eta by ring.
  by have := roundoff_gt0 f; nra.
- have -> : x * (1 + eps) + 0 - x = eps * x by ring.
  exact: abs_product.
Qed.

Lemma fl_error x : Rabs (fl x - x) <= U * Rabs x + / 2 ^ 1074.
Proof.
have := rounded_error float64 x (Rabs x + / 2 ^ 1022); rewrite /roundoff /least_normal -/fl.
by have := Rabs_pos x; lra.
Qed.

(** The same without a case for each sign, for a number whose size is known. *)
Lemma fl_between x m : - m <= x <= m -> x - (U * m + / 2 ^ 100) <= fl x <= x + (U * m + / 2 ^ 100).
Proof. by move=> ?; have ? := fl_error x; by_signs. Qed.

(** A bound may be a little negative, when all that we know is that it is near a number that is not. *)
Lemma fl_lower x : - / 2 ^ 560 <= x -> (1 - U) * x - / 2 ^ 600 <= fl x.
Proof. by move=> ?; have ? := fl_error x; by_signs. Qed.

(** A sum of two floats does not underflow. *)
Lemma fl_sum_error a b : is_float a -> is_float b -> Rabs (fl (a + b) - (a + b)) <= U * Rabs (a + b).
Proof.
move=> float_a float_b; have := @FLT_plus_error_N_ex radix2 (-1074) 53 eq_refl (fun n => negb (Z.even n)).
move=> /(_ a b float_a float_b) [eps [eps_le is_sum]]; rewrite [fl _]is_sum.
have -> : (a + b) * (1 + eps) - (a + b) = eps * (a + b) by ring.
apply: abs_product (Rle_refl _); rewrite -[U](roundoff_bpow float64).
exact: Rle_trans eps_le (u_rod1pu_ro_le_u_ro radix2 53).
Qed.

(** A float times a power of two is exact, unless it underflows. *)
Lemma fl_scale_error a e : is_float a -> Rabs (fl (a * bpow radix2 e) - a * bpow radix2 e) <= / 2 ^ 1000.
Proof.
move=> float_a; have [large | small] := Z_le_gt_dec (-1074 + 53 - mag radix2 a) e.
  by rewrite [fl _]round_generic; [apply: mult_bpow_exact_FLT | by_signs].
have tiny : Rabs (a * bpow radix2 e) <= bpow radix2 (-1000).
  apply: (Rle_trans _ (bpow radix2 (mag radix2 a + e))); last by apply: bpow_le; lia.
  rewrite bpow_plus; apply: abs_product; first exact/Rlt_le/bpow_mag_gt.
  by rewrite Rabs_pos_eq; [apply: bpow_ge_0 | lra].
rewrite (bpow_powerRZ _ (-1000)) in tiny; change (powerRZ _ _) with (/ 2 ^ 1000) in tiny.
by have := fl_error (a * bpow radix2 e); lra.
Qed.

(** ** The factor that k roundings cost *)

Definition growth f k := (1 + roundoff f) ^ k.

Lemma growth_ge1 f k : 1 <= growth f k.
Proof. by apply: pow_R1_Rle; have := roundoff_gt0 f; lra. Qed.

Lemma growth_le f j k : (j <= k)%nat -> growth f j <= growth f k.
Proof. by apply: Rle_pow; have := roundoff_gt0 f; lra. Qed.

Lemma growth_add f j k : growth f (j + k) = growth f j * growth f k.
Proof. exact: pow_add. Qed.

Lemma growth_inverse f k : growth f k * (1 - INR k * roundoff f) <= 1.
Proof.
elim: k => [|k IH]; first by rewrite /growth /=; lra.
have u_gt0 := roundoff_gt0 f; have k_ge0 := pos_INR k; have := growth_ge1 f k.
have : 0 <= (INR k + 1) * (roundoff f * roundoff f) by apply: Rmult_le_pos; nra.
by rewrite S_INR [growth f (S k)]/growth -tech_pow_Rmult -/(growth f k); nra.
Qed.

Lemma growth_gamma f k : INR k * roundoff f < 1 -> growth f k - 1 <= gamma f k.
Proof.
move=> small; apply: (Rmult_le_reg_r (1 - INR k * roundoff f)); first lra.
by rewrite /gamma (Rmult_assoc _ (/ _)) Rinv_l; have := growth_inverse f k; lra.
Qed.

(** The first-order term k U is right to within a factor 1 + slip. *)
Notation slip := (/ 2 ^ 23 + / 2 ^ 40).

Lemma gamma_linear k : INR k <= 2 ^ 30 -> gamma float64 k <= (1 + slip) * (INR k * U).
Proof.
move=> shallow; have k_ge0 := pos_INR k; apply: (Rmult_le_reg_r (1 - INR k * U)); first lra.
by rewrite /gamma /roundoff (Rmult_assoc _ (/ (1 - _))) Rinv_l; nra.
Qed.

Lemma growth_linear k : INR k <= 2 ^ 30 -> growth float64 k - 1 <= (1 + slip) * (INR k * U).
Proof.
by move=> shallow; apply: Rle_trans (gamma_linear k shallow); apply: growth_gamma; rewrite /roundoff; lra.
Qed.

(** ** y is x, computed with the factor G from terms whose sizes add up to m *)

Definition near G m x y := 1 <= G /\ Rabs x <= m /\ Rabs (y - x) <= (G - 1) * m.

Lemma near_exact m x : Rabs x <= m -> near 1 m x x.
Proof. by move=> ?; repeat split; by_signs. Qed.

Lemma near_size {G m x y} : near G m x y -> Rabs y <= G * m.
Proof. by move=> [? [? ?]]; by_signs. Qed.

Lemma near_weaken {G m x y} G' m' : near G m x y -> G <= G' -> m <= m' -> near G' m' x y.
Proof. by move=> [? [? ?]] ? ?; have ? := Rabs_pos x; repeat split; nra. Qed.

Lemma near_add {G m x y m' x' y'} : near G m x y -> near G m' x' y' -> near G (m + m') (x + x') (y + y').
Proof. by move=> [? [? ?]] [_ [? ?]]; repeat split; by_signs. Qed.

Lemma near_mul {G m x y G' m' x' y'} : near G m x y -> near G' m' x' y' ->
  near (G * G') (m * m') (x * x') (y * y').
Proof.
move=> [G_ge1 [x_le error]] near'; have y'_le := near_size near'; case: near' => [G'_ge1 [x'_le error']].
split; first nra; split; first exact: abs_product.
have -> : y * y' - x * x' = (y - x) * y' + x * (y' - x') by ring.
apply: Rle_trans (Rabs_triang _ _) _.
by have := abs_product _ _ _ _ error y'_le; have := abs_product _ _ _ _ x_le error'; lra.
Qed.

Lemma near_scale {G m x y} c : near G m x y -> near G (Rabs c * m) (c * x) (c * y).
Proof. by move=> /(near_mul (near_exact _ c (Rle_refl _))); rewrite Rmult_1_l. Qed.

Lemma near_trans {G m x y} G' s : near G m x y -> 1 <= G' -> Rabs (s - y) <= (G' - 1) * (G * m) ->
  near (G * G') m x s.
Proof. by move=> [? [? ?]] ? ?; split; [nra | split; by_signs]. Qed.

Lemma near_round f {G m x y} : near G m x y -> least_normal f <= m ->
  near (G * (1 + roundoff f)) m x (rounded f y).
Proof.
move=> close floor; have u_gt0 := roundoff_gt0 f; apply: (near_trans _ _ close); first lra.
have -> : 1 + roundoff f - 1 = roundoff f by ring.
by apply: rounded_error (near_size close) _; have := least_normal_gt0 f; case: close; nra.
Qed.

Lemma near_sum {I} (l : list I) G m x y : 1 <= G -> (forall i, near G (m i) (x i) (y i)) ->
  near G (sum l m) (sum l x) (sum l y).
Proof.
move=> G_ge1 each; elim: l => [|i l IH] /=; last exact: near_add.
by repeat split; by_signs.
Qed.

(** ** Sums *)

Lemma adds_deeper f j k l s : adds f j l s -> (j <= k)%nat -> adds f k l s.
Proof.
move=> tree; elim: tree k => {j l s}; try by eauto using adds.
by move=> j l s _ IH [|k] ?; [lia | apply/adds_round/IH; lia].
Qed.

Theorem tree_depth f l s : tree_sum f l s -> adds f (length l) l s.
Proof.
move=> tree; suff [] : (1 <= length l)%nat /\ adds f (length l) l s by [].
elim: tree => {l s} [x | x | l l' s s' _ [some left] _ [some' right] | l l' s order _ [some whole]].
- by split; last apply: adds_one.
- by split; last apply/adds_round/adds_one.
- rewrite app_length; split; first lia.
  have -> : (length l + length l' = S (length l + length l' - 1))%nat by lia.
  by apply/adds_round/adds_join; [apply: adds_deeper left _ | apply: adds_deeper right _]; lia.
- by rewrite -(Permutation_length order); split; last apply: adds_order whole.
Qed.

Lemma adds_ge0 {f k l s} : adds f k l s -> Forall (Rle 0) l -> 0 <= s.
Proof.
elim=> {k l s} [k | k x | k l l' s s' _ IH _ IH' | k l s c c01 _ IH | k l s _ IH | k l l' s order _ IH].
- by move=> _; lra.
- exact: Forall_inv.
- by move=> /Forall_app[/IH ? /IH' ?]; lra.
- have [-> _ | c_neq0 /Forall_map each] := Req_dec c 0; first lra.
  by apply: Rmult_le_pos; [lra | apply: IH; apply: Forall_impl each => x; nra].
- by move/IH; apply: rounded_ge0.
- by move/(Permutation_Forall (Permutation_sym order)).
Qed.

Lemma adds_error {f k l s} : adds f k l s ->
  near (growth f k) (sum l (fun x => Rabs x + least_normal f)) (sum l (fun x => x)) s.
Proof.
have floor_gt0 := least_normal_gt0 f.
have exact_at j m x : Rabs x <= m -> near (growth f j) m x x.
  by move/near_exact/near_weaken; apply; [apply: growth_ge1 | lra].
elim=> {k l s} [k | k x | k l l' s s' _ IH _ IH' | k l s c c01 _ IH | k l s _ IH | k l l' s order _ IH].
- by apply: exact_at; simpl; by_signs.
- by rewrite /= !Rplus_0_r; apply: exact_at; lra.
- by rewrite !sum_app; apply: near_add.
- rewrite !sum_map (sum_scale l c (fun x => x)); apply: near_weaken (near_scale c IH) (Rle_refl _) _.
  by rewrite -sum_scale; apply: sum_le => x; rewrite Rabs_mult (Rabs_pos_eq c); nra.
- case: l IH => [[_ [_ /= exact]] | x l IH].
    by rewrite (_ : s = 0) ?rounded_0; [by_signs | apply: exact_at; by_signs].
  rewrite [growth f (S k)]Rmult_comm; apply: near_round IH _; have := Rabs_pos x.
  by have /= := sum_ge0 l (fun x => Rabs x + least_normal f) ltac:(move=> y; by_signs); lra.
- by rewrite -!(sum_order _ _ _ order).
Qed.

(** The terms of a sum may themselves be computed. *)
Theorem near_adds {I} {l : list I} {f k t s} G m x : adds f k (map t l) s -> 1 <= G ->
  (forall i, near G (m i) (x i) (t i)) ->
  near (G * growth f k) (sum l m + INR (length l) * least_normal f) (sum l x) s.
Proof.
move=> /adds_error[ge1 [_]]; rewrite !sum_map => error G_ge1 each; have floor_gt0 := least_normal_gt0 f.
have padded i : near G (m i + least_normal f) (x i) (t i) by apply: near_weaken (each i) _ _; lra.
rewrite -sum_const -sum_add; apply: (near_trans _ _ (near_sum l _ _ _ _ G_ge1 padded) ge1).
apply: Rle_trans error _; apply: Rmult_le_compat_l; first lra.
by rewrite -sum_scale; apply: sum_le => i; have := near_size (each i); nra.
Qed.

(** ** The same in float64, counted in roundings *)

Notation after k := (near (growth float64 k)).

Lemma after_exact m x : Rabs x <= m -> after 0 m x x.
Proof. exact: near_exact. Qed.

Lemma after_weaken {j m x y} k m' : after j m x y -> (j <= k)%nat -> m <= m' -> after k m' x y.
Proof. by move=> close /(growth_le float64); apply: near_weaken. Qed.

Lemma after_mul {j m x y k m' x' y'} : after j m x y -> after k m' x' y' ->
  after (j + k) (m * m') (x * x') (y * y').
Proof. by rewrite growth_add; apply: near_mul. Qed.

Lemma after_fl {k m x y} : after k m x y -> / 2 ^ 1022 <= m -> after (S k) m x (fl y).
Proof. by rewrite [growth _ (S k)]Rmult_comm; apply: (near_round float64). Qed.

Lemma after_off_by {k x y} : off_by k x y -> after k (Rabs x + / 2 ^ 760) x y.
Proof. by move=> ?; split; [apply: growth_ge1 | split=> //; lra]. Qed.

(** [dust] stands for what underflows may add to each term. *)
Lemma after_summed {I} {l : list I} {k t s} j m dust x : summed k l t s -> / 2 ^ 1022 <= dust ->
  (forall i, after j (m i + dust) (x i) (t i)) ->
  after (j + k) (sum l m + 2 * (INR (length l) * dust)) (sum l x) s.
Proof.
move=> tree floor /(near_adds _ _ _ tree (growth_ge1 _ _)) close; rewrite growth_add.
apply: near_weaken close (Rle_refl _) _; rewrite sum_add sum_const /least_normal.
by have := pos_INR (length l); nra.
Qed.

Lemma after_error {k m x y} : after k m x y -> INR k <= 2 ^ 30 ->
  Rabs (y - x) <= (1 + slip) * (INR k * U * m).
Proof. by move=> [_ [? ?]] /growth_linear ?; have := Rabs_pos x; nra. Qed.

Lemma after_lower {k m x y} : after k m x y -> INR k <= 2 ^ 30 -> x - slip * m <= y.
Proof.
move=> close shallow; have := after_error close shallow; case: close => _ [x_le _].
have : INR k * U * m <= / 2 ^ 23 * m by have := Rabs_pos x; nra.
by move=> *; by_signs.
Qed.
