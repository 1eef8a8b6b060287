(** * The pass over pairs computes F, G and B_data *)
From LMNN Require Import Hinge Objective.
From LMNN.checker Require Export SoundData SoundSketch.

Section Scan.
Context {K : realFieldType} {D : data}.
Local Notation d := (dimension D).
Local Notation n := (size (samples D)).
Local Notation P := (problem_of K D).
Local Notation x := (point P).
Local Notation num := (@num K).
Local Notation square := (@square K d).
Local Notation column := (@column K d).
Implicit Types (g : 'I_n -> 'I_n -> 'I_n -> K) (i j l : 'I_n).

(** ** What a sweep stands for *)

Definition tallies (t : sweep) g :=
  square (pull t) = (1 - mu P) *: sum_pairs P (C P) + mu P *: sum_triples P (fun i j l => g i j l *: C P i j) /\
  square (push t) = mu P *: sum_triples P (fun i j l => g i j l *: C P i l).

Lemma eq_tallies t g g' : (forall i j l, g i j l = g' i j l) -> tallies t g -> tallies t g'.
Proof.
by move=> same; rewrite /tallies => -[-> ->]; split; [congr (_ + _ *: _) | congr (_ *: _)];
  apply: eq_triples => i j l; rewrite same.
Qed.

Lemma square_gradient t g : tallies t g -> square (gradient D t) = G_with P g.
Proof.
rewrite square_sub => -[-> ->]; rewrite -addrA -scalerBr; congr (_ + _ *: _); apply/eqP.
by rewrite subr_eq -triples_add; apply/eqP/eq_triples => i j l; rewrite scalerBr subrK.
Qed.

Lemma num_terms t g : tallies t g -> num (terms_of D t) = terms K D g.
Proof.
rewrite numD !num_trace => -[-> ->]; rewrite mxtraceD !mxtraceZ -addrA -mulrDr -mxtraceD -triples_add.
congr (_ * _ + _ * _); do ?[rewrite raddf_sum; apply: eq_bigr => ? _] => //.
by rewrite -scalerDr -mxtraceD -mxtraceZ.
Qed.

Lemma G_symmetric g : (G_with P g)^T = G_with P g.
Proof.
rewrite /G_with linearD !linearZ; congr (_ *: _ + _ *: _); do ?[rewrite linear_sum; apply: eq_bigr => ? _].
- exact: outer_symmetric.
- by rewrite linearZ linearB /= !outer_symmetric.
Qed.

(** The sum of c_l C_il, as the pass takes it apart. *)
Lemma spread_outer (u : 'cV[K]_d) (c : 'I_n -> K) :
  sym (u *m ((\sum_l c l) *: u - 2 *: \sum_l c l *: x l)^T) + \sum_l c l *: outer (x l)
  = \sum_l c l *: outer (u - x l).
Proof.
rewrite scaler_suml scaler_sumr -sumrB linear_sum mulmx_sumr (big_morph _ symD sym0) -big_split.
apply: eq_bigr => l _; move: (c l) (x l) => k v; apply/matrixP=> a b.
by rewrite !(mxE, big_ord1); move: (u a _) (u b _) (v a _) (v b _) => *; field.
Qed.

Hypothesis checked : check_data D = Passed tt.

(** ** One pass *)
Section Pass.
Variables (margin : dyadic) (M : mat).
Hypothesis symM : (square M)^T = square M.
Let scales := scales_of d (each features (samples D)).

Definition is_on i j l : K := gamma (num margin + q P (square M) i j - q P (square M) i l).
Let marked_at (i : nat) := mark D M scales (sample_at D i).
Let rows := [seq marked_at i | i : 'I_n].
Let on_pair i l : K := if label P l != label P i then \sum_(j | target P i j) is_on i j l else 0.
Let row_pull i := \sum_(j | target P i j) (1 - mu P + mu P * \sum_(l | label P l != label P i) is_on i j l) *: C P i j.
Let pushed (s : running) := sym (square (cross s)) + \sum_(l < n) num (coordinate (columns s) l) *: outer (x l).

Lemma nth_ordinals A (f : 'I_n -> A) a l : nth a [seq f i | i : 'I_n] l = f l.
Proof. by rewrite (nth_map l) ?size_enum_ord // nth_ord_enum. Qed.

Lemma rowsE : each (mark D M scales) (samples D) = rows.
Proof.
rewrite eachE -[in LHS](mkseq_nth (Sample 0 [::] [::]) (samples D)) /mkseq -val_enum_ord -2!map_comp.
by apply: eq_map => i; rewrite /marked_at /sample_at List_nthE.
Qed.

Lemma num_distance i l : num (distance D (marked_at i) (marked_at l)) = q P (square M) i l.
Proof.
rewrite numB numD numM !num_vdot !column_times -!quad_apply num2 /q -scaleN1r.
have swap : dot (square M *m x i) (x l) = dot (square M *m x l) (x i).
  by rewrite [RHS]dotC !dot_columns trmx_mul symM mulmxA.
by rewrite quad_along // -swap /=; algebra.
Qed.

(** A row that is left out is no impostor, or is beyond the reach of every hinge. *)
Lemma impostorsP i reach : exists2 far_at, impostors D scales (marked_at i) reach rows = [seq far_at l | l : 'I_n] &
  forall j l, let near := dadd margin (distance D (marked_at i) (marked_at j)) in num near <= num reach ->
    num (hinge_is_on near (far_at l)) = if label P l != label P i then is_on i j l else 0.
Proof.
eexists; first by rewrite /impostors eachE -map_comp.
move=> j l; cbv zeta; rewrite /comp eqbE [label P l != _]/= numD num_distance => within.
case: eqP => _; first exact: num0.
rewrite orFb /is_on /gamma subr_gt0; case: (boolP (dle _ _)) => [beyond | _]; last first.
  by rewrite [hinge_is_on _ _]/= num_if (@dltE K) numD !num_distance num0 num1.
rewrite (@dleE K) numD numB in beyond.
rewrite ltNge (le_trans within) ?num0 // -num_distance numB numD numM num_vdot -dotZl -column_scale.
have above := @product_aboveP K d scales (vscale d2 (Mx (marked_at i))) (features (sample_at D l)).
by rewrite ler_subr_addr -ler_subl_addl addrAC (le_trans _ beyond) // ler_add2l.
Qed.

Lemma add_rowP s i : let s' := add_row D margin scales n rows s (marked_at i) in
  [/\ num (so_far s') = num (so_far s) + \sum_l on_pair i l,
      square (pulled s') = square (pulled s) + row_pull i
    & pushed s' = pushed s + \sum_l on_pair i l *: C P i l].
Proof.
rewrite /add_row /row_pull -[its_sample (marked_at i)]/(sample_at D i); case: is_emptyP => [none | _].
  have empty (V : zmodType) (f : _ -> V) : \sum_(j | target P i j) f j = 0 by apply: big_pred0 => j; rewrite /= none.
  have off l : on_pair i l = 0 by rewrite /on_pair empty if_same.
  by rewrite empty !big1 ?addr0 // => l _; rewrite off ?scale0r.
set near := each _ (targets _); pose near_at j := dadd margin (distance D (marked_at i) (marked_at j)).
have near_sum (V : zmodType) (f : _ -> V) :
    \sum_(a <- near) f a = \sum_(j | target P i j) f (features (sample_at D j), near_at j).
  by rewrite /near eachE big_map (@sum_targets K) //; apply: eq_bigr => j _; rewrite List_nthE nth_ordinals.
have within j : target P i j -> num (near_at j) <= num (largest snd near).
  move=> ij; have := (@largestP K _ snd ([::], d0) near).1 (seq.index (j : nat) (targets (sample_at D i))).
  by rewrite {1 2}/near eachE size_map (nth_map 0%N) ?index_mem // nth_index // List_nthE nth_ordinals; apply.
have [far_at -> /(_ _ _ (within _ _)) hinge] := impostorsP i (largest snd near).
set c := each (fun far_l => sum_over _ near) _.
have cE l : num (nth d0 c l) = on_pair i l.
  rewrite /c eachE -map_comp nth_ordinals num_sum near_sum /on_pair (eq_bigr _ (fun j => hinge j l)).
  by case: ifP => // _; rewrite big1.
have countE : num (sum_over (fun c_l => c_l) c) = \sum_l on_pair i l.
  have size_c : size c = n by rewrite /c eachE !size_map -enumT size_enum_ord.
  by rewrite num_sum (sum_by_index d0) size_c; apply: eq_bigr => l _; apply: cE.
clearbody c near; rewrite /pushed; cbn [so_far pulled cross columns]; split; first by rewrite numD countE.
  rewrite square_add_squares near_sum; congr (_ + _); apply: eq_bigr => j ij.
  rewrite column_sub numD numB numM num1 num_sum big_image [in RHS]big_mkcond.
  by congr ((_ + _ * _) *: _); apply: eq_bigr => l _; apply: hinge.
set centre := fold_left _ _ _; have centreE : column centre = \sum_l on_pair i l *: x l.
  rewrite (@fold_adds _ _ _ column (fun cx => num cx.1 *: column cx.2)) => [|? ?]; last exact: column_add_multiple.
  by rewrite column_nil add0r sum_zip_with; apply: eq_bigr => l _; rewrite cE nth_ordinals.
rewrite square_add_outer symD column_sub !column_scale countE centreE num2 -(spread_outer (x i)) addrACA.
apply: (congr1 (+%R _)); rewrite -big_split; apply: eq_bigr => l _.
by rewrite /coordinate nth_zip_with numD scalerDl [List.nth l c _]List_nthE cE.
Qed.

Lemma over_rows (V : zmodType) (view : running -> V) term f s :
  (forall s i, view (f s (marked_at i)) = view s + term i) -> view (fold_left f rows s) = view s + \sum_i term i.
Proof.
move=> adds; rewrite /rows /image_mem -big_enum /=.
by elim: (enum _) s => [|i rest IH] s /=; rewrite ?big_nil ?addr0 // IH adds big_cons addrA.
Qed.

Lemma pairs_as_triples (V : lmodType K) (f : 'I_n -> 'I_n -> V) :
  \sum_i \sum_l on_pair i l *: f i l = sum_triples P (fun i j l => is_on i j l *: f i l).
Proof.
apply: eq_bigr => i _; rewrite [RHS]exchange_big [RHS]big_mkcond; apply: eq_bigr => l _.
by rewrite /on_pair; case: ifP; rewrite ?scale0r ?scaler_suml.
Qed.

Theorem scanP : num (active (scan D margin M)) = sum_triples P is_on /\ tallies (scan D margin M) is_on.
Proof.
rewrite /tallies /scan /scan_with how_manyE rowsE; cbn [active pull push]; set sums := fold_left _ rows _; split; last split.
- rewrite (@over_rows _ (fun s => num (so_far s)) (fun i => \sum_l on_pair i l)) => [|s i]; last first.
    by case: (add_rowP s i).
  by rewrite num0 add0r; apply: eq_bigr => i _; rewrite [RHS]exchange_big [RHS]big_mkcond.
- rewrite (@over_rows _ (fun s => square (pulled s)) row_pull) => [|s i]; last by case: (add_rowP s i).
  rewrite square_nil add0r /sum_triples /sum_pairs; do 2![rewrite !scaler_sumr -big_split; apply: eq_bigr => ? _].
  by rewrite scalerDl -scalerA scaler_suml.
- rewrite square_scale square_add_squares square_sym sum_zip_with -pairs_as_triples; congr (_ *: _).
  transitivity (pushed sums).
    by congr (_ + _); apply: eq_bigr => l _; rewrite /coordinate /= /sample_at !List_nthE.
  rewrite (@over_rows _ pushed (fun i => \sum_l on_pair i l *: C P i l)) => [|s i]; last by case: (add_rowP s i).
  by rewrite /pushed square_nil sym0 add0r big1 ?add0r // => l _; rewrite /coordinate List_nthE nth_nil num0 scale0r.
Qed.

(** ** F at M / margin *)
Hypothesis margin_gt0 : 0 < num margin.
Local Notation scaled := ((num margin)^-1 *: square M).

Lemma scan_gammas : num (active (scan D margin M)) = sum_triples P (gammas P scaled) /\
  tallies (scan D margin M) (gammas P scaled).
Proof.
suff same i j l : is_on i j l = gammas P scaled i j l.
  by case: scanP => -> /(eq_tallies same); split=> //; apply: eq_triples.
rewrite /is_on /gammas h_distances /q !quadZ /gamma -[in RHS](pmulr_rgt0 _ margin_gt0).
by rewrite mulrBr mulrDr mulr1 !mulVKf ?gt_eqF.
Qed.

Theorem num_scaled_objective : num (scaled_objective D margin M) = num margin * F P scaled.
Proof.
case: scan_gammas => activeE /square_gradient gradientE.
by rewrite numD !numM num_inner activeE gradientE F_linear dotZl mulrDr mulVKf ?gt_eqF // mulrA.
Qed.
End Pass.

Theorem num_objective M : (square M)^T = square M -> num (objective D M) = F P (square M).
Proof. by move=> symM; rewrite num_scaled_objective // num1 ?ltr01 // mul1r invr1 scale1r. Qed.

Theorem scan_tallies M : (square M)^T = square M -> tallies (scan D d1 M) (gammas P (square M)).
Proof. by move=> symM; case: (@scan_gammas d1 M symM); rewrite num1 ?ltr01 // invr1 scale1r. Qed.

Theorem num_data_bound : num (data_bound D) = B_data P.
Proof.
have traceC i j : \tr (C P i j) = norm2 (x i - x j) by rewrite /norm2 dot_trace.
rewrite (num_terms (scan_tallies _)) square_nil ?trmx0 //.
congr (_ * _ + _ * _); first by do 2![apply: eq_bigr => ? _].
by apply: eq_triples => i j l; rewrite /gammas /h dot0l addr0 /gamma ltr01 mul1r !traceC.
Qed.
End Scan.
