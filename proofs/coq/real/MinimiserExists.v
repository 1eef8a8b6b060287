(** * For mu < 1, F has a minimiser

    Where F is low, the targets' distances are bounded, and so is M on the span of their differences.
    Outside that span, M may be taken to be c I, for one c that switches off every hinge that it affects. *)
From LMNN Require Import Base Hinge Frobenius Cone Objective Minimiser.
From LMNN.real Require Import Compactness.

Section Span.
Context {K : realFieldType} {d : nat} (B : 'M[K]_d -> Prop) (inside : forall X, B X -> PSD X).
Implicit Types u v : 'cV[K]_d.

Lemma bounded_along0 : bounded_along B 0.
Proof. by exists 0 => X _; rewrite quad_apply dot0l. Qed.

(** By the parallelogram law. *)
Lemma bounded_combination u v s : bounded_along B v -> bounded_along B u -> bounded_along B (v + s *: u).
Proof.
move=> [top_v below_v] [top_u below_u]; exists (2 * (top_v + s ^+ 2 * top_u)) => X BX.
have [symX X_ge0] := inside BX.
have room := addr_ge0 (slack_of (below_v X BX)) (mulr_ge0 (sqr_ge0 s) (slack_of (below_u X BX))).
by apply: (by_slack (addr_ge0 (X_ge0 (v + (- s) *: u)) (addr_ge0 room room))); rewrite !quad_along //;
  algebra.
Qed.

Lemma outer_apply u v : outer u *m v = dot u v *: u.
Proof. by rewrite -mulmxA [_^T *m v]mx11_scalar -dot_columns mul_mx_scalar. Qed.

(** Gram-Schmidt gives the projector Q on the span of the vectors. *)
Lemma span_projector (vectors : seq 'cV[K]_d) : (forall u, u \in vectors -> bounded_along B u) ->
  exists Q : 'M_d, [/\ Q^T = Q, Q *m Q = Q, forall u, u \in vectors -> Q *m u = u
                     & forall v, bounded_along B (Q *m v)].
Proof.
elim: vectors => [_ | u vectors IH bounded].
  by exists 0; split=> [| | // | v]; rewrite ?trmx0 ?mul0mx //; apply: bounded_along0.
have [v v_in | Q [symQ idemQ fixes along]] := IH; first by rewrite /=; apply: bounded; rewrite inE v_in orbT.
have [w w_is] : {w | w = u - Q *m u} by eexists.
have Qw0 : Q *m w = 0 by rewrite w_is mulmxBr mulmxA idemQ subrr.
have across v : dot w (Q *m v) = 0 by rewrite dot_columns mulmxA -symQ -trmx_mul Qw0 trmx0 mul0mx mxE.
pose Q' := Q + (norm2 w)^-1 *: outer w.
have apply_Q' v : Q' *m v = Q *m v + (dot w v / norm2 w) *: w.
  by rewrite mulmxDl -scalemxAl outer_apply scalerA mulrC.
have keeps v : Q' *m (Q *m v) = Q *m v by rewrite apply_Q' across mul0r scale0r addr0 mulmxA idemQ.
have adds : Q' *m w = w.
  have [/norm2_eq0-> | nonzero] := eqVneq (norm2 w) 0; first exact: mulmx0.
  by rewrite apply_Q' Qw0 add0r divff // scale1r.
exists Q'; split=> [||v|v].
- by rewrite linearD linearZ /= symQ outer_symmetric.
- apply/trmx_inj/row_matrixP=> j; rewrite -!tr_col !colE -mulmxA.
  by rewrite (apply_Q' (delta_mx j 0)) mulmxDr keeps -scalemxAr adds.
- rewrite inE => /predU1P[-> | /fixes<- //].
  by rewrite -[u](subrK (Q *m u)) -w_is mulmxDr adds keeps.
- rewrite apply_Q'; apply: bounded_combination => //; rewrite w_is -scaleN1r.
  by apply: bounded_combination => //; apply/bounded/mem_head.
Qed.
End Span.

Section MinimiserExists.
Context {K : realFieldType} (completeK : complete K) {d n : nat} (P : problem K d n).
Hypotheses (validP : valid P) (mu_lt1 : mu P < 1).
Implicit Types M Q : 'M[K]_d.
Local Notation x := (point P).

Lemma pull_below_F M : (1 - mu P) * sum_pairs P (q P M) <= F P M.
Proof. by rewrite ler_addl mulr_ge0 ?mu_ge0 // triples_ge0 // => *; apply: pos_ge0. Qed.

Lemma F_ge0 M : PSD M -> 0 <= F P M.
Proof.
move=> [_ M_ge0]; apply: le_trans (pull_below_F M); rewrite mulr_ge0 ?pull_ge0 //.
by do 2![apply: sumr_ge0 => ? _]; apply: M_ge0.
Qed.

Let low M := PSD M /\ F P M <= F P 0.
Let farthest := F P 0 / (1 - mu P).

Lemma targets_bounded M i j : low M -> target P i j -> q P M i j <= farthest.
Proof.
move=> [[_ M_ge0] M_low] ij; apply: (@le_trans _ _ (sum_pairs P (q P M))).
  rewrite /sum_pairs (bigD1 i) //= (bigD1 j) //= -addrA ler_addl.
  by apply: addr_ge0; do ![apply: sumr_ge0 => ? _]; apply: M_ge0.
by rewrite ler_pdivl_mulr ?subr_gt0 // mulrC (le_trans (pull_below_F M)).
Qed.

(** One c serves for every low M. An impostor inside the span stays where it is, and one outside goes beyond
    the margin. *)
Lemma uniform_reduction Q : Q^T = Q -> Q *m Q = Q ->
  (forall i j, target P i j -> Q *m (x i - x j) = x i - x j) ->
  exists2 c, 0 <= c & forall M, low M -> F P (Q *m M *m Q + c *: (1%:M - Q)) <= F P M.
Proof.
move=> symQ idemQ fixes; pose away (il : 'I_n * 'I_n) := norm2 ((1%:M - Q) *m (x il.1 - x il.2)).
have [il | il -> | c c_ge0 large] :=
  @large_enough _ _ (fun il => if away il == 0 then 0 else 1 + farthest) away.
    exact: norm2_ge0.
  by rewrite eqxx.
exists c => // M M_low; have [[_ M_ge0] _] := M_low; set M' := _ + _.
have kept i j : Q *m (x i - x j) = x i - x j -> q P M' i j = q P M i j.
  by move=> fixed; rewrite /q quad_reduced // mulmxBl mul1mx fixed subrr /norm2 dot0l mulr0 addr0.
apply: ler_add; apply: ler_wpmul2l; rewrite ?pull_ge0 ?mu_ge0 //.
  by do 2![apply: ler_sum => ? ?]; rewrite kept ?fixes.
apply: le_triples => i j l ij; rewrite (kept i j) ?fixes //; have := large (i, l).
case: eqP => [/norm2_eq0 | _ beyond]; first by rewrite mulmxBl mul1mx => /subr0_eq/esym/kept->.
rewrite pos_eq0 ?pos_ge0 // subr_le0 [q P M' i l]quad_reduced // ler_paddl //.
by apply: le_trans beyond; rewrite ler_add2l targets_bounded.
Qed.

Theorem minimum_reached : exists Mstar, minimiser P Mstar.
Proof.
pose differences := [seq x ij.1 - x ij.2 | ij <- enum {: 'I_n * 'I_n} & target P ij.1 ij.2].
have [M [] // | u /mapP[ij] | Q [symQ idemQ spans along]] := @span_projector _ _ low _ differences.
  by rewrite mem_filter => /andP[aims _] ->; exists farthest => M /targets_bounded; apply.
have [i j ij | c c_ge0 no_worse] := uniform_reduction symQ idemQ.
  by apply/spans/mapP; exists (i, j); rewrite // mem_filter ij mem_enum.
pose reduced X := exists2 M, low M & X = Q *m M *m Q + c *: (1%:M - Q).
suff [M] : exists2 M, PSD M & forall Z, PSD Z -> F P M <= F P Z by exists M.
apply: (convex_minimum completeK (B := reduced)).
- by move=> M; exists (G P M); apply: tangent.
- by move=> _ [M [psdM _] ->]; have psd := PSD_reduced psdM symQ idemQ c_ge0; split; last apply: F_ge0.
- move=> v; have [top below] := along v; exists (top + c * norm2 ((1%:M - Q) *m v)) => _ [M M_low ->].
  by rewrite quad_reduced // ler_add2r below.
- move=> Z psdZ; have [M M_low M_le] : exists2 M, low M & F P M <= F P Z.
    by have /orP[? | ?] := le_total (F P Z) (F P 0); [exists Z | exists 0 => //; split=> //; apply: PSD0].
  by exists (Q *m M *m Q + c *: (1%:M - Q)); [exists M | apply: le_trans M_le; apply: no_worse].
Qed.
End MinimiserExists.
