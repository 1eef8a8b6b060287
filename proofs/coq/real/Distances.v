(** * A distance from inner products is within the slacks of its two rows *)
From LMNN.real Require Import Outward Balls.

Local Notation U := (/ 2 ^ 53).

(** ** Exact algebra *)
Section Forms.
Variable axes : list nat.
Implicit Types (A E : nat -> nat -> R) (x y : nat -> R).

Definition form A x y := sum axes (fun c => y c * sum axes (fun r => x r * A r c)).
Definition magnitude A x y := form (fun r c => Rabs (A r c)) (fun r => Rabs (x r)) (fun c => Rabs (y c)).
Definition size A x := sum axes (fun r => x r * x r * sum axes (A r)).

Lemma form_terms A x y : form A x y = sum axes (fun c => sum axes (fun r => x r * A r c * y c)).
Proof. by apply: sum_ext => c; rewrite -sum_scale; apply: sum_ext => r; ring. Qed.

Lemma size_ge0 A x : (forall r c, 0 <= A r c) -> 0 <= size A x.
Proof. by move=> A_ge0; apply: sum_ge0 => r; apply: Rmult_le_pos; [nra | apply: sum_ge0]. Qed.

(** |x_r y_c| <= (x_r^2 + y_c^2) / 2, and A is symmetric. *)
Lemma magnitude_le A E x y : (forall r c, A r c = A c r) -> (forall r c, Rabs (A r c) <= E r c) ->
  2 * magnitude A x y <= size E x + size E y.
Proof.
move=> symmetric within; rewrite /magnitude form_terms.
have terms v : size E v = sum axes (fun r => sum axes (fun c => v r * v r * E r c)).
  by apply: sum_ext => r; rewrite sum_scale.
rewrite !terms [X in _ <= X + _]sum_swap -sum_add -sum_scale; apply: sum_le => c.
rewrite -sum_add -sum_scale; apply: sum_le => r.
have := Rmult_le_compat_l _ _ _ (Rle_0_sqr (x r)) (within r c).
have := Rmult_le_compat_l _ _ _ (Rle_0_sqr (y c)) (within c r).
have := Rmult_le_pos _ _ (Rabs_pos (A r c)) (Rle_0_sqr (Rabs (x r) - Rabs (y c))).
by rewrite /Rsqr (symmetric c r) -(abs_square (x r)) -(abs_square (y c)); lra.
Qed.

Lemma form_le A x y : Rabs (form A x y) <= magnitude A x y.
Proof.
suff [_ []] : near 1 (magnitude A x y) (form A x y) (form A x y) by [].
apply: near_sum => [|c]; first lra.
by apply/near_scale/near_sum => [|r]; [lra | apply/near_scale/near_exact/Rle_refl].
Qed.

Lemma form_difference A A' x y : form A x y - form A' x y = form (fun r c => A r c - A' r c) x y.
Proof.
suff -> : form A x y = form (fun r c => A r c - A' r c) x y + form A' x y by ring.
by rewrite !form_terms; do 2![rewrite -sum_add; apply: sum_ext => ?]; ring.
Qed.

Lemma form_swap A x y : (forall r c, A r c = A c r) -> form A y x = form A x y.
Proof.
by move=> symmetric; rewrite !form_terms sum_swap; apply: sum_ext => c; apply: sum_ext => r;
  rewrite symmetric; ring.
Qed.

Definition expanded A x y := -2 * form A x y + form A x x + form A y y.

Lemma expand A x y : (forall r c, A r c = A c r) ->
  sum axes (fun c => sum axes (fun r => (x r - y r) * A r c * (x c - y c))) = expanded A x y.
Proof.
move=> /(form_swap A x y) swap.
suff : sum axes (fun c => sum axes (fun r => (x r - y r) * A r c * (x c - y c))) + form A x y + form A y x
       = form A x x + form A y y by rewrite /expanded; lra.
by rewrite !form_terms; do 2![rewrite -!sum_add; apply: sum_ext => ?]; ring.
Qed.
End Forms.

Section Distances.
Variable m : metric.
Hypothesis ranges : in_range m.
Local Notation d := (dimension m).
Local Notation axes := (seq 0 d).

Let own a := size axes (fun r c => Rabs (mid m r c)) (z a).
Let unknown a := size axes (rad m) (z a).
Let q_mid a b := expanded axes (mid m) (z a) (z b).

Lemma few_axes : 0 <= INR d <= 4096.
Proof. by split; [apply: pos_INR | case: ranges]. Qed.

Lemma mid_le r c : Rabs (mid m r c) <= 2 ^ 400.
Proof. by case: ranges => _ /(_ r c); tauto. Qed.

Lemma rad_range r c : 0 <= rad m r c <= 2 ^ 400.
Proof. by case: ranges => _ /(_ r c) [_ [_ [/holds_ge0]]]; tauto. Qed.

Lemma moderate_axes : moderate d axes.
Proof. by rewrite /moderate seq_length /bounds.DEEPEST; have := few_axes; lra. Qed.

Lemma sum_axes_le t c : 0 <= c -> (forall r, t r <= c) -> sum axes t <= 4096 * c.
Proof. by move=> c_ge0 /(sum_le axes); rewrite sum_const seq_length; have := few_axes; nra. Qed.

Lemma own_ge0 a : 0 <= own a.
Proof. by apply: size_ge0 => r c; apply: Rabs_pos. Qed.

Lemma unknown_ge0 a : 0 <= unknown a.
Proof. by apply: size_ge0 => r c; case: (rad_range r c). Qed.

Lemma terms_le a b : 2 * magnitude axes (mid m) (z a) (z b) <= own a + own b.
Proof. by apply: magnitude_le => r c; [case: ranges => _ /(_ r c); tauto | lra]. Qed.

(** ** The radius of the matrix *)

Lemma uncertainty a b : holds (q_mid a b) (2 * unknown a + 2 * unknown b) (q m a b).
Proof.
have [_ entries] := ranges.
have apart i j :
  2 * Rabs (form axes (M m) (z i) (z j) - form axes (mid m) (z i) (z j)) <= unknown i + unknown j.
  rewrite form_difference; apply: Rle_trans (Rmult_le_compat_l 2 _ _ _ (form_le _ _ _ _)) _; first lra.
  by apply: magnitude_le => r c; have [same [same' [inside _]]] := entries r c; [rewrite same same' | ].
rewrite /q expand => [r c|]; first by case: (entries r c).
by move: (apart a b) (apart a a) (apart b b); rewrite /q_mid /expanded => *; by_signs.
Qed.

(** ** The slack is no less than it was meant to be *)

Lemma coordinate {a} r : computed_row m a ->
  0 <= Rabs (z a r) <= 1 /\ after 2 (Rabs (z a r) + / 2 ^ 760) (z a r) (stored a r).
Proof. by move=> [/(_ r)[? /after_off_by ?] _]; split=> //; split=> //; apply: Rabs_pos. Qed.

Lemma square_lower {a} r : computed_row m a ->
  (1 - 6 * U) * (z a r * z a r) - / 2 ^ 757 <= fl (stored a r * stored a r) <= 2.
Proof.
move=> /(coordinate r)[range close]; have square := abs_square (z a r).
have : after 5 (z a r * z a r + / 2 ^ 758) (z a r * z a r) (fl (stored a r * stored a r)).
  by apply: after_fl; [apply: after_weaken (after_mul close close) _ _ => //; lra | nra].
move=> /after_error; rewrite [INR _]/= => /(_ ltac:(lra)) error.
have : 0 <= z a r * z a r <= 1 by nra.
by clear -error => ?; by_signs.
Qed.

Lemma size_lower {a A total} : computed_row m a -> (forall r c, 0 <= A r c <= 2 ^ 400) ->
  computed_size m a A total -> 0 <= total /\ (1 - 2 * slip - 8 * U) * size axes A (z a) - / 2 ^ 300 <= total.
Proof.
move=> row_a range [weight [weights tree]]; pose square r := fl (stored a r * stored a r).
have square_ge0 r : 0 <= square r by apply: rounded_ge0; nra.
have nonnegative t s : (forall r, 0 <= t r) -> summed d axes t s -> 0 <= s.
  by move=> t_ge0 /adds_ge0; apply; apply/Forall_map/Forall_forall => r _.
have A_ge0 r c : 0 <= A r c by case: (range r c).
have term_ge0 r : 0 <= square r * weight r.
  by have [s [/(nonnegative _ _ (A_ge0 r)) ? ?]] := weights r; apply: Rmult_le_pos => //; lra.
have term r : (1 - slip - 6 * U) * (z a r * z a r * sum axes (A r)) + - / 2 ^ 340 <= square r * weight r.
  have [s [/(summed_lower moderate_axes (A_ge0 r))[row_ge0 s_ge] s_le]] := weights r.
  have row_le := sum_axes_le (A r) (2 ^ 400) ltac:(lra) (fun c => proj2 (range r c)).
  have [lower upper] := square_lower r row_a; rewrite -/(square r) in lower upper.
  have := Rmult_le_compat_l _ _ _ (square_ge0 r) (Rle_trans _ _ _ s_ge s_le).
  have := Rmult_le_compat_l _ _ _ row_ge0 lower; have := Rmult_le_pos _ _ (Rle_0_sqr (z a r)) row_ge0.
  by rewrite /Rsqr; lra.
split; first exact: nonnegative tree.
have := summed_lower moderate_axes term_ge0 tree; have := sum_le axes _ _ term.
rewrite sum_add sum_scale sum_const seq_length -/(size axes A (z a)).
by have := size_ge0 axes A (z a) A_ge0; have := few_axes; lra.
Qed.

Lemma slack_lower {a} : computed_row m a ->
  (1 + / 2 ^ 22) * ((3 * INR d + 16) * U * (2 * own a + 1) + 2 * unknown a) <= slack a.
Proof.
move=> row_a; have [_ [sizes [radii [of_mid [of_rad ->]]]]] := row_a; have few := few_axes.
have [sizes_ge0 sizes_ge] := size_lower row_a (fun r c => conj (Rabs_pos _) (mid_le r c)) of_mid.
have [radii_ge0 radii_ge] := size_lower row_a rad_range of_rad.
rewrite -/(own a) -/(unknown a) in sizes_ge radii_ge; have own_a := own_ge0 a; have := unknown_ge0 a.
have doubled : (1 - 3 * slip) * (2 * own a + 1) <= fl (2 * sizes + 1).
  by have := fl_lower (2 * sizes + 1); lra.
have := Rmult_le_compat_l (3 * INR d + 16) _ _ ltac:(lra) doubled.
have := Rmult_le_pos _ _ (proj1 few) own_a.
rewrite /bounds.distance /bounds.uncertain_matrix /bounds.U; set share := fl (2 * sizes + 1) * (_ * U).
have := fl_lower share; have := fl_lower (fl share + 2 * radii).
by have := outward_lower (fl (fl share + 2 * radii)); rewrite /share; lra.
Qed.

(** ** Inner products *)

Let image_size a c := sum axes (fun r => Rabs (z a r) * Rabs (mid m r c)).
Let true_image a c := sum axes (fun r => z a r * mid m r c).

Lemma image_range {a} c top : computed_row m a -> (forall r, Rabs (mid m r c) <= top) ->
  0 <= image_size a c <= 4096 * top.
Proof.
move=> row_a below; split; first by apply: sum_ge0 => r; apply: Rmult_le_pos; apply: Rabs_pos.
apply: sum_axes_le => [|r]; first exact: Rle_trans (Rabs_pos _) (below 0%nat).
by have [? _] := coordinate r row_a; have := below r; have := Rabs_pos (mid m r c); nra.
Qed.

Lemma image_after {a image} c : computed_row m a -> computed_image m a image ->
  after (2 + d) (image_size a c + / 2 ^ 340) (true_image a c) (image c).
Proof.
move=> row_a /(_ c) tree.
apply: after_weaken (after_summed 2 (fun r => Rabs (z a r) * Rabs (mid m r c)) (/ 2 ^ 360) _
  tree _ _) _ _ => //.
- lra.
- move=> r; have [_ close] := coordinate r row_a.
  apply: after_weaken (after_mul close (after_exact _ (mid m r c) (Rle_refl _))) _ _ => //.
  by have := mid_le r c; lra.
- by rewrite seq_length /image_size; have := few_axes; lra.
Qed.

Lemma product_after {a b p} : computed_row m a -> computed_row m b -> computed_product m a b p ->
  after (2 * d + 4) ((own a + own b) / 2 + / 2 ^ 300) (form axes (mid m) (z a) (z b)) p.
Proof.
move=> row_a row_b [image [of_image tree]].
apply: after_weaken (after_summed (2 + (2 + d)) (fun c => Rabs (z b c) * image_size a c) (/ 2 ^ 330) _
  tree _ _) _ _.
- lra.
- move=> c; have [range close] := coordinate c row_b.
  apply: after_weaken (after_mul close (image_after c row_a of_image)) _ _ => //.
  by have := image_range c _ row_a (fun r => mid_le r c); lra.
- lia.
- by have := terms_le a b; have := few_axes; rewrite seq_length /magnitude /form /image_size; lra.
Qed.

(** ** Distances and hinges *)

(** The slacks cover the error, and four more roundings of the distance and of the margin. *)
Lemma distance_error {a b x} : computed_row m a -> computed_row m b -> computed_distance m a b x ->
  Rabs (x - q m a b) + 4 * U * (Rabs x + 1) <= (1 - / 2 ^ 24) * (slack a + slack b).
Proof.
move=> row_a row_b [p [length_a [length_b [of_p [of_a [of_b x_is]]]]]].
have own_a := own_ge0 a; have own_b := own_ge0 b; have few := few_axes.
have {}of_p : after (2 * d + 4) ((own a + own b) / 2 + / 2 ^ 300) (form axes (mid m) (z a) (z b)) p.
  case: of_p; first exact: product_after.
  rewrite (Rplus_comm (own a)) form_swap; last exact: product_after.
  by move=> r c; case: ranges => _ /(_ r c); tauto.
have close : after (2 + (2 * d + 4)) (2 * own a + 2 * own b + 1) (q_mid a b) x.
  have := near_add (near_scale (-2) of_p) (product_after row_a row_a of_a).
  rewrite Rabs_left; first lra.
  move=> /after_fl/(_ ltac:(lra)) first.
  have last := after_weaken (S (2 * d + 4)) _ (product_after row_b row_b of_b) ltac:(lia) (Rle_refl _).
  by rewrite x_is; apply: after_fl; [apply: after_weaken (near_add first last) _ _ => // | ]; lra.
have count : INR (2 + (2 * d + 4)) = 2 * INR d + 6 by rewrite !plus_INR /=; lra.
have := after_error close; rewrite count => /(_ ltac:(lra)); have [_ [small _]] := close.
have : Rabs (x - q m a b) <= Rabs (x - q_mid a b) + 2 * unknown a + 2 * unknown b.
  by move: (uncertainty a b); clear=> ?; by_signs.
have : Rabs x <= Rabs (x - q_mid a b) + Rabs (q_mid a b) by clear; by_signs.
have := slack_lower row_a; have := slack_lower row_b; have := unknown_ge0 a; have := unknown_ge0 b.
by have := Rmult_le_pos _ _ (proj1 few) own_a; have := Rmult_le_pos _ _ (proj1 few) own_b; lra.
Qed.

Theorem distance_holds a b x : computed_row m a -> computed_row m b -> computed_distance m a b x ->
  let error := fl (slack a + slack b) in
  holds x error (q m a b) /\ fl (x - error) <= q m a b /\ 1 + q m a b <= fl (fl (x + 1) + error).
Proof.
move=> row_a row_b /(distance_error row_a row_b) covered error.
have x_range := abs_range x; have miss := abs_range (x - q m a b).
have := fl_between (slack a + slack b) (slack a + slack b) ltac:(lra); rewrite -/error => rounded_slack.
have radius := fl_between (x + 1) (Rabs x + 1) ltac:(lra).
split; first by rewrite /holds Rabs_minus_sym; lra.
split; first by have := fl_between (x - error) (Rabs x + error) ltac:(lra); lra.
by have := fl_between (fl (x + 1) + error) (2 * (Rabs x + 1) + error) ltac:(lra); lra.
Qed.

Theorem hinge_holds i j l x y : computed_row m i -> computed_row m j -> computed_row m l ->
  computed_distance m i j x -> computed_distance m i l y ->
  holds (fl (fl (x + 1) - y)) (fl (fl (slack i + slack j) + fl (slack i + slack l))) (1 + q m i j - q m i l).
Proof.
move=> row_i row_j row_l of_x of_y.
have sums : Rabs (fl (fl (x + 1) - y) - (x + 1 - y)) <= 3 * U * (Rabs x + Rabs y + 1).
  have x_range := abs_range x; have y_range := abs_range y.
  have radius := fl_between (x + 1) (Rabs x + 1) ltac:(lra); apply: Rabs_le.
  by have := fl_between (fl (x + 1) - y) (3 / 2 * (Rabs x + Rabs y + 1)) ltac:(lra); lra.
have := distance_error row_i row_j of_x; have := distance_error row_i row_l of_y.
move: (fl (fl (x + 1) - y)) sums => h sums.
have : Rabs (1 + q m i j - q m i l - h) <= Rabs (h - (x + 1 - y)) + Rabs (x - q m i j) + Rabs (y - q m i l).
  by clear; by_signs.
move: (Rabs_pos x) (Rabs_pos y) (Rabs_pos (x - q m i j)) (Rabs_pos (y - q m i l)).
have := fl_lower (slack i + slack j); have := fl_lower (slack i + slack l).
by have := fl_lower (fl (slack i + slack j) + fl (slack i + slack l)); rewrite /holds; lra.
Qed.

(** ** The scan *)

(** A term passes through 2 d + 5 roundings in float64, and then d + 4 in the format f. *)
Lemma scan_near f top a b s_a s_b low : computed_row m a -> computed_row m b -> 0 <= s_a -> 0 <= s_b ->
  (forall r c, Rabs (mid m r c) <= top) -> top * least_normal f <= / 2 ^ 36 -> top <= 2 ^ 400 ->
  scanned m f a b s_a s_b low ->
  near (growth float64 (2 * d + 5) * growth f (d + 4)) (2 * own a + 2 * own b + 1 + s_a + s_b)
    (q_mid a b - s_a - s_b) low.
Proof.
move=> row_a row_b s_a_ge0 s_b_ge0 below tiny top_le [image [length_a [length_b [of_image [of_a [of_b
  tree]]]]]].
have floor_gt0 := least_normal_gt0 f; have u_gt0 := roundoff_gt0 f; have few := few_axes.
have floor_le : least_normal f <= / 2 ^ 126 by case: (f); rewrite /least_normal; lra.
pose G := growth float64 (2 * d + 5) * growth f 2.
have G_ge1 : 1 <= G by have := growth_ge1 float64 (2 * d + 5); have := growth_ge1 f 2; rewrite /G; nra.
have cast k size x y : after k size x y ->
    near (growth float64 k * (1 + roundoff f)) (size + least_normal f) x (rounded f y).
  move=> close; have [_ [/(Rle_trans _ _ _ (Rabs_pos _)) size_ge0 _]] := close.
  by apply: near_round; [apply: after_weaken close _ _ => // | ]; lra.
have lowered i s p : computed_row m i -> 0 <= s -> computed_product m i i p ->
    near G (own i + s + / 2 ^ 100) (form axes (mid m) (z i) (z i) - s) (rounded f (fl (p - s))).
  move=> row_i s_ge0 /(product_after row_i row_i) close; have own_i := own_ge0 i.
  have exact : after (2 * d + 4) s (- s) (- s).
    by apply: after_weaken (after_exact s (- s) _) _ _; [clear -s_ge0; by_signs | lia | lra].
  have floor : / 2 ^ 1022 <= (own i + own i) / 2 + / 2 ^ 300 + s by lra.
  apply: near_weaken (cast _ _ _ _ (after_fl (near_add close exact) floor)) _ _; last lra.
  rewrite -Nat.add_succ_r; apply: Rmult_le_compat_l; first by have := growth_ge1 float64 (2 * d + 5); lra.
  by rewrite /growth; nra.
have crossed c : near G (2 * (Rabs (z b c) * image_size a c) + / 2 ^ 22) (-2 * (z b c * true_image a c))
    (rounded f (stored b c) * rounded f (-2 * image c)).
  have [range /cast right] := coordinate c row_b.
  have /cast := near_scale (-2) (image_after c row_a of_image); rewrite Rabs_left => [|left]; first lra.
  rewrite (_ : -2 * (z b c * true_image a c) = z b c * (-2 * true_image a c)); first ring.
  apply: near_weaken (near_mul right left) _ _.
    have := growth_le float64 (2 + (2 + d)) (2 * d + 5) ltac:(lia).
    move=> /(Rmult_le_compat_r _ _ _ (Rle_0_sqr (1 + roundoff f))).
    by rewrite growth_add /G [growth f 2]/growth /Rsqr; lra.
  have [image_ge0 image_le] := image_range c _ row_a (fun r => below r c).
  have := Rmult_le_compat_r _ _ _ (Rlt_le _ _ floor_gt0) image_le.
  have := Rmult_le_compat_r _ _ _ (Rlt_le _ _ floor_gt0) (proj2 range).
  by have := Rmult_le_compat_r _ _ _ (Rlt_le _ _ floor_gt0) floor_le; lra.
(* Index the terms: the two lengths, and then the coordinates. *)
pose terms := inl true :: inl false :: map inr axes.
pose choose (for_a for_b : R) each (i : bool + nat) :=
  match i with inl true => for_a | inl false => for_b | inr c => each c end.
have {}tree : adds f (d + 2) (map (choose (rounded f (fl (length_a - s_a))) (rounded f (fl (length_b - s_b)))
    (fun c => rounded f (stored b c) * rounded f (-2 * image c))) terms) low by rewrite /= map_map.
pose sizes := choose (own a + s_a + / 2 ^ 100) (own b + s_b + / 2 ^ 100)
  (fun c => 2 * (Rabs (z b c) * image_size a c) + / 2 ^ 22).
pose values := choose (form axes (mid m) (z a) (z a) - s_a) (form axes (mid m) (z b) (z b) - s_b)
  (fun c => -2 * (z b c * true_image a c)).
have -> : q_mid a b - s_a - s_b = sum terms values.
  by rewrite /= sum_map /= sum_scale /q_mid /expanded {1}/form /true_image; ring.
apply: near_weaken (near_adds G sizes values tree G_ge1 _) _ _.
- by move=> [[|] | c]; [apply: lowered | apply: lowered | apply: crossed].
- by rewrite /G Rmult_assoc -growth_add (_ : (2 + (d + 2) = d + 4)%nat); [lia | lra].
- rewrite [length _]/= !S_INR map_length seq_length [sum _ _]/= sum_map /sizes /choose.
  rewrite sum_add sum_scale sum_const seq_length; have := terms_le a b.
  by have := Rmult_le_compat_l _ _ _ (proj1 few) floor_le; rewrite /magnitude /form /image_size; lra.
Qed.

Lemma slack_ge0 {a} : computed_row m a -> 0 <= slack a.
Proof.
move/slack_lower; have := Rmult_le_pos _ _ (proj1 few_axes) (own_ge0 a).
by have := own_ge0 a; have := unknown_ge0 a; have := few_axes; lra.
Qed.

(** The slacks must cover g times the terms, of which they are two. *)
Lemma scan_below G g a b s_a s_b low : 0 <= s_a -> 0 <= s_b -> G - 1 <= g ->
  near G (2 * own a + 2 * own b + 1 + s_a + s_b) (q_mid a b - s_a - s_b) low ->
  g * (2 * own a + 2 * own b + 1 + s_a + s_b) + 2 * unknown a + 2 * unknown b <= s_a + s_b -> low <= q m a b.
Proof.
move=> s_a_ge0 s_b_ge0 G_le [_ [/(Rle_trans _ _ _ (Rabs_pos _)) size_ge0 error]].
have := Rmult_le_compat_r _ _ _ size_ge0 G_le; move: error (uncertainty a b); clear=> *; by_signs.
Qed.

Theorem scan_double a b low : computed_row m a -> computed_row m b ->
  scanned m float64 a b (slack a) (slack b) low -> low <= q m a b.
Proof.
move=> row_a row_b found; have few := few_axes; have s_a := slack_ge0 row_a; have s_b := slack_ge0 row_b.
have := scan_near float64 (2 ^ 400) _ _ _ _ _ row_a row_b s_a s_b mid_le _ (Rle_refl _) found.
rewrite -growth_add /least_normal => /(_ ltac:(lra)) close.
have count : INR (2 * d + 5 + (d + 4)) = 3 * INR d + 9 by rewrite !plus_INR /=; lra.
apply: (scan_below _ _ _ _ _ _ _ s_a s_b (growth_linear _ _) close); rewrite count; first lra.
have := slack_lower row_a; have := slack_lower row_b;
  move: (unknown_ge0 a) (unknown_ge0 b) (own_ge0 a) (own_ge0 b).
have := Rmult_le_pos _ _ (proj1 few) (own_ge0 a); have := Rmult_le_pos _ _ (proj1 few) (own_ge0 b).
by have := Rmult_le_compat_r _ _ _ s_a (proj2 few); have := Rmult_le_compat_r _ _ _ s_b (proj2 few); lra.
Qed.

(** All the roundings in float64 together cost less than one in float32. *)
Lemma mixed_growth : growth float64 (2 * d + 5) * growth float32 (d + 4) - 1 <= (2 * INR d + 10) * / 2 ^ 24.
Proof.
have few := few_axes; have := growth_linear (2 * d + 5); have := growth_inverse float32 (d + 4).
have -> : INR (d + 4) = INR d + 4 by rewrite plus_INR /=; lra.
have -> : INR (2 * d + 5) = 2 * INR d + 5 by rewrite !plus_INR /=; lra.
rewrite /roundoff => single /(_ ltac:(lra)) double.
have ge1 := growth_ge1 float32 (d + 4); have le2 : growth float32 (d + 4) <= 2 by nra.
have : growth float64 (2 * d + 5) * growth float32 (d + 4) <= (1 + / 2 ^ 24) * growth float32 (d + 4).
  by apply: Rmult_le_compat_r; lra.
by have := Rmult_le_compat_l _ _ _ (proj1 few) le2; lra.
Qed.

Theorem scan_single a b low : computed_row m a -> computed_row m b ->
  (forall r c, Rabs (mid m r c) <= 2 ^ 90) ->
  let coarse s := fl (s + bounds.single_precision s) in
  scanned m float32 a b (coarse (slack a)) (coarse (slack b)) low -> low <= q m a b.
Proof.
move=> row_a row_b below coarse found; have few := few_axes.
have larger s : 0 <= s -> 0 <= coarse s /\ 2 ^ 29 * s - / 2 ^ 600 <= coarse s.
  rewrite /coarse /bounds.single_precision => s_ge0; split; first by apply: rounded_ge0; lra.
  by have := fl_lower (s + s * 2 ^ 29); lra.
have [s_a above_a] := larger _ (slack_ge0 row_a); have [s_b above_b] := larger _ (slack_ge0 row_b).
have := scan_near float32 (2 ^ 90) _ _ _ _ _ row_a row_b s_a s_b below _ _ found.
rewrite /least_normal => /(_ ltac:(lra) ltac:(lra)) close.
apply: (scan_below _ _ _ _ _ _ _ s_a s_b mixed_growth close).
have := slack_lower row_a; have := slack_lower row_b;
  move: (unknown_ge0 a) (unknown_ge0 b) (own_ge0 a) (own_ge0 b).
have := Rmult_le_pos _ _ (proj1 few) (own_ge0 a); have := Rmult_le_pos _ _ (proj1 few) (own_ge0 b).
by have := Rmult_le_compat_r _ _ _ s_a (proj2 few); have := Rmult_le_compat_r _ _ _ s_b (proj2 few); lra.
Qed.
End Distances.
