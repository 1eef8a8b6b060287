(** * In a complete ordered field, a convex function has a minimum on the cone if a bounded set can compete *)
From Coq Require Import Classical_Prop.
From LMNN Require Import Base Frobenius Cone.

(** Every set that has a member and an upper bound has a least upper bound. *)
Definition complete (K : realFieldType) := forall (E : K -> Prop) top, (exists x, E x) ->
  (forall x, E x -> x <= top) ->
  exists2 least, forall x, E x -> x <= least & forall b, (forall x, E x -> x <= b) -> least <= b.

Section Compactness.
Context {K : realFieldType} (completeK : complete K) {d : nat}.
Implicit Types (M X Z : 'M[K]_d) (e : K).

Lemma supremum (E : K -> Prop) top : (exists x, E x) -> (forall x, E x -> x <= top) ->
  exists2 s, forall x, E x -> x <= s & forall e, 0 < e -> exists2 x, E x & s - e < x.
Proof.
move=> some /(completeK some)[s above least]; exists s => // e e_gt0; apply: NNPP => none.
suff : s <= s - e by rewrite ler_addl oppr_ge0 leNgt e_gt0.
by apply: least => x Ex; rewrite leNgt; apply/negP=> close; apply: none; exists x.
Qed.

Lemma le_in_the_limit (a b : K) : (forall e, 0 < e -> a <= b + e) -> a <= b.
Proof.
move=> each; have [// | /midf_lt[b_lt mid_lt]] := leP a b.
by move: b_lt; rewrite -subr_gt0 => /each; rewrite addrC subrK leNgt mid_lt.
Qed.

(** ** Cluster points *)

(** The sets [A e] shrink with e, and none is empty. *)
Definition shrinking (A : K -> 'M[K]_d -> Prop) :=
  (forall e, 0 < e -> exists X, A e X) /\ forall e e' X, e <= e' -> A e X -> A e' X.

(** The sets can be narrowed to where a bounded number f X is within e of its lower limit. *)
Lemma narrow A (f : 'M[K]_d -> K) top : shrinking A -> (forall e X, A e X -> `|f X| <= top) ->
  exists p, shrinking (fun e X => A e X /\ `|f X - p| <= e).
Proof.
move=> [some nested] bounded.
pose finally_above t := exists2 e, 0 < e & forall X, A e X -> t <= f X.
have [|t [e /some[X AX] /(_ X AX) t_le]|p above close] := @supremum finally_above top.
    by exists (- top), 1 => // X /bounded; rewrite ler_norml => /andP[].
  by rewrite (le_trans t_le) // (le_trans (ler_norm _) (bounded _ _ AX)).
exists p; split=> [e e_gt0 | e e' X e_le [AX near]]; last by split; [apply: nested AX | apply: le_trans e_le].
have [t [e' e'_gt0 t_le] t_close] := close e e_gt0; apply: NNPP => none.
suff /above : finally_above (p + e) by rewrite ger_addl leNgt e_gt0.
exists (Num.min e e') => [|X AX]; first by rewrite lt_minr e_gt0.
have /orP[// | low] := le_total (p + e) (f X); case: none; exists X.
split; first by apply: nested AX; rewrite le_minl lexx.
by rewrite ler_distl low (le_trans (ltW t_close)) // t_le //; apply: nested AX; rewrite le_minl lexx orbT.
Qed.

Lemma narrow_entries A (entries : seq ('I_d * 'I_d)) : shrinking A ->
  (forall i j, exists top, forall e X, A e X -> `|X i j| <= top) ->
  exists M, shrinking (fun e X => A e X /\ forall i j, (i, j) \in entries -> `|X i j - M i j| <= e).
Proof.
move=> [some nested] bounded; elim: entries => [|[r c] entries [M so_far]].
  by exists 0; split=> [e /some[X AX] | e e' X e_le [/(nested _ _ _ e_le)]] //; exists X.
have [top below] := bounded r c.
have [e X [/below] // | p [found _]] := @narrow _ (fun X => X r c) top so_far.
exists (\matrix_(i, j) if (i, j) == (r, c) then p else M i j); split.
- move=> e /found[X [[AX others] this]]; exists X; split=> // i j; rewrite inE mxE.
  by case: eqP => [[-> ->] // | _ /others].
- by move=> e e' X e_le [/(nested _ _ _ e_le) AX near]; split=> // i j /near/le_trans; apply.
Qed.

(** The point lies in every closed half-space that the sets approach. *)
Theorem cluster_point A : shrinking A -> (forall i j, exists top, forall e X, A e X -> `|X i j| <= top) ->
  exists M, forall G b, (forall e X, 0 < e -> A e X -> dot G X <= b + e) -> dot G M <= b.
Proof.
move=> /(narrow_entries (enum {: 'I_d * 'I_d})) narrowed /narrowed[M [some _]].
exists M => G b approached; apply: le_in_the_limit => e e_gt0.
pose size := \sum_i \sum_j `|G i j|.
have gain_gt0 : 0 < 1 + size by rewrite ltr_paddr //; do 2![apply: sumr_ge0 => ? _].
have small_gt0 := divr_gt0 e_gt0 gain_gt0; have [X [AX near]] := some _ small_gt0.
have moved : dot G (M - X) <= size * (e / (1 + size)).
  do 2![rewrite mulr_suml; apply: ler_sum => ? _]; apply: le_trans (ler_norm _) _.
  by rewrite normrM !mxE distrC ler_wpmul2l // near // mem_enum.
apply: (by_slack (addr_ge0 (slack_of moved) (slack_of (approached _ _ small_gt0 AX)))).
by move: (size) (lt0r_neq0 gain_gt0) => total nonzero; rewrite !dot_expand; name_unknowns; field.
Qed.

(** ** The cone is closed, and a form that is bounded in every direction has bounded entries *)

Lemma dot_entry X i j : dot (delta_mx i j) X = X i j.
Proof.
rewrite /dot pair_bigA (bigD1 (i, j)) //= mxE !eqxx mul1r big1 ?addr0 // => -[r c].
by rewrite xpair_eqE mxE => /negPf->; rewrite mul0r.
Qed.

Lemma PSD_closed M : (forall G, (forall X, PSD X -> dot G X <= 0) -> dot G M <= 0) -> PSD M.
Proof.
move=> closed; split=> [|v].
- suff le_swapped i j : M i j <= M j i by apply/matrixP=> i j; apply: le_anti; rewrite mxE !le_swapped.
  rewrite -subr_le0 -!dot_entry -dotNl -dotDl; apply: closed => X [symX _].
  by rewrite dotDl dotNl !dot_entry -{1}symX mxE subrr.
- rewrite quad_dot dotC -oppr_le0 -dotNl; apply: closed => X [_ X_ge0].
  by rewrite dotNl oppr_le0 dotC -quad_dot.
Qed.

Definition bounded_along (B : 'M[K]_d -> Prop) v := exists top, forall X, B X -> quad X v <= top.

Lemma bounded_entries (B : 'M[K]_d -> Prop) i j : (forall X, B X -> PSD X) -> (forall v, bounded_along B v) ->
  exists top, forall X, B X -> `|X i j| <= top.
Proof.
move=> inside bounded; pose u : 'cV[K]_d := delta_mx j 0; pose v : 'cV[K]_d := delta_mx i 0.
have [[top_u below_u] [top_v below_v]] := (bounded u, bounded v).
exists (top_v + top_u) => X BX; have [symX X_ge0] := inside X BX.
have <- : dot (X *m u) v = X i j by rewrite dotC dot_columns trmx_delta -rowE -colE !mxE.
have side (s : K) : s ^+ 2 = 1 -> - s * dot (X *m u) v <= top_v + top_u.
  move=> unit; apply: le_trans (ler_add (below_v X BX) (below_u X BX)).
  have := addr_ge0 (X_ge0 (v + s *: u)) (addr_ge0 (X_ge0 v) (X_ge0 u)).
  rewrite quad_along // unit => slack; rewrite -(@ler_pmul2l _ 2) ?ltr0n //.
  by apply: (by_slack slack); algebra.
have := side 1; have := side (-1); rewrite sqrrN expr1n opprK mul1r mulN1r ler_norml ler_oppl.
by move=> -> // ->.
Qed.

(** ** The minimum *)
Theorem convex_minimum (f : 'M[K]_d -> K) (B : 'M[K]_d -> Prop) :
  (forall M, exists G, forall Z, f M + dot G (Z - M) <= f Z) ->
  (forall X, B X -> PSD X /\ 0 <= f X) -> (forall v, bounded_along B v) ->
  (forall Z, PSD Z -> exists2 X, B X & f X <= f Z) ->
  exists2 M, PSD M & forall Z, PSD Z -> f M <= f Z.
Proof.
move=> tangents inside bounded competes; have psdB X : B X -> PSD X by case/inside.
(* The infimum of f is - s. *)
have [|t [X /inside[_ f_ge0] ->]|s above close] := @supremum (fun t => exists2 X, B X & t = - f X) 0.
    by have [X BX _] := competes 0 PSD0; exists (- f X), X.
  by rewrite oppr_le0.
have [|i j|M closed] := @cluster_point (fun e X => B X /\ f X <= - s + e).
    split=> [e /close[_ [X BX ->] low] | e e' X e_le [BX low]].
      by exists X; split=> //; rewrite -ler_opp2 opprD opprK ltW.
    by split=> //; rewrite (le_trans low) // ler_add2l.
  by have [top below] := bounded_entries i j psdB bounded; exists top => e X [/below].
exists M => [|Z /competes[X BX]].
  apply: PSD_closed => G polar; apply: closed => e X /ltW e_ge0 [/psdB/polar G_le _].
  by rewrite add0r (le_trans G_le).
apply: le_trans; apply: (@le_trans _ _ (- s)); last by rewrite ler_oppl above //; exists X.
have [G tangent] := tangents M; suff : dot G M <= dot G M + (- s - f M) by rewrite ler_addl subr_ge0.
apply: closed => e Y _ [_ low]; apply: (by_slack (addr_ge0 (slack_of low) (slack_of (tangent Y)))).
by rewrite !dot_expand; algebra.
Qed.
End Compactness.
