(** * The checker's ways to decide that a matrix is PSD *)
From LMNN Require Import Base Frobenius Cone.

(** ** A factor, and a diagonally dominant remainder *)
Section Witness.
Context {K : realFieldType} {d : nat}.
Implicit Types A B E : 'M[K]_d.

(** Twice the form is a sum over i and j of terms that are each at least 0, once the diagonal has lent
    |E_ij| v_i^2 to every entry of its row and of its column. *)
Lemma PSD_dominant E : E^T = E -> (forall i, \sum_(j | j != i) `|E i j| <= E i i) -> PSD E.
Proof.
move=> symE dominant; split=> // v.
have swap i j : E j i = E i j by rewrite -[in LHS]symE mxE.
pose term i j := if j == i then 0 else `|E i j| * v i 0 ^+ 2 + E i j * (v i 0 * v j 0).
have rows : \sum_i \sum_j term i j <= quad E v.
  rewrite quad_dot; apply: ler_sum => i _.
  rewrite (bigD1 i) // [X in _ <= X](bigD1 i) //= {1}/term eqxx add0r outerE.
  rewrite (eq_bigr (fun j => `|E i j| * v i 0 ^+ 2 + E i j * outer v i j)) => [|j /negPf j_neq_i].
    by rewrite big_split /= ler_add2r -mulr_suml -expr2 ler_wpmul2r ?sqr_ge0.
  by rewrite /term j_neq_i outerE.
have square (e a b : K) : 0 <= `|e| * a ^+ 2 + e * (a * b) + (`|e| * b ^+ 2 + e * (b * a)).
  have [e_ge0 | /ltW/slack_of e_le0] := ger0P e.
    by apply: (by_slack (mulr_ge0 e_ge0 (sqr_ge0 (a + b)))); ring.
  by apply: (by_slack (mulr_ge0 e_le0 (sqr_ge0 (a - b)))); ring.
apply: le_trans rows; rewrite -(@pmulrn_lge0 _ _ 2) // mulr2n [X in _ + X]exchange_big -big_split.
apply: sumr_ge0 => i _ /=; rewrite -big_split; apply: sumr_ge0 => j _ /=.
by rewrite /term (eq_sym i j) (swap i j); case: ifP; rewrite ?addr0.
Qed.

Theorem PSD_triangular A B : (forall i j : 'I_d, (j < i)%N -> B i j = 0) -> (forall i, B i i != 0) ->
  PSD A <-> PSD (B^T *m A *m B).
Proof.
move=> upper diagonal; split; first exact: PSD_congruent.
have invertible : B \in unitmx.
  rewrite unitmxE unitfE -det_tr det_trig; first by apply/prodf_neq0 => i _; rewrite mxE.
  by apply/is_trig_mxP => i j i_lt_j; rewrite mxE upper.
by move/(PSD_congruent (invmx B)); rewrite !mulmxA mulmxK // -trmx_mul mulmxV // trmx1 mul1mx.
Qed.

Variables (r : nat) (A : 'M[K]_d) (D : 'rV[K]_d).
Hypotheses (symA : A^T = A) (positive : forall i, 0 < D 0 i).

Theorem PSD_from_witness (R : 'M_(d, r)) : let E := diag_mx D *m A *m diag_mx D - R *m R^T in
  (forall i, \sum_(j | j != i) `|E i j| <= E i i) -> PSD A.
Proof.
move=> E dominant; apply/(@PSD_triangular _ (diag_mx D)) => [i j j_lt_i | i |].
  by rewrite mxE -val_eqE gtn_eqF.
  by rewrite mxE eqxx gt_eqF ?positive.
have symE : E^T = E by rewrite linearB /= !trmx_mul trmxK tr_diag_mx symA mulmxA.
by have := PSDD (PSD_dominant symE dominant) (PSD_gram R^T); rewrite trmxK subrK tr_diag_mx.
Qed.

(** Row i of D E D is D_i times the weighted row of E, so D R is a witness of the first kind. *)
Theorem PSD_from_weighted_witness (R : 'M_(d, r)) : let E := A - R *m R^T in
  (forall i, \sum_(j | j != i) `|E i j| * D 0 j <= E i i * D 0 i) -> PSD A.
Proof.
move=> E dominant; apply: (@PSD_from_witness (diag_mx D *m R)) => i.
rewrite trmx_mul tr_diag_mx mulmxA -mulmxBl -mulmxA -mulmxBr -/E; move: E dominant => E dominant.
have entry j : (diag_mx D *m E *m diag_mx D) i j = D 0 i * (E i j * D 0 j).
  by rewrite mul_mx_diag mul_diag_mx !mxE mulrA.
under eq_bigr => j _ do rewrite entry !normrM !(gtr0_norm (positive _)).
by rewrite entry -mulr_sumr ler_pmul2l.
Qed.
End Witness.

(** ** Fraction-free elimination of the first row and column *)
Section Elimination.
Context {K : realFieldType} {d : nat} (p : K) (b : 'cV[K]_d) (A' : 'M[K]_d).
Let A : 'M_(1 + d) := block_mx p%:M b^T b A'.
Let stack s (v : 'cV[K]_d) : 'cV_(1 + d) := col_mx s%:M v.

Lemma quad_block s v : quad A (stack s v) = p * s ^+ 2 + 2 * s * dot b v + quad A' v.
Proof.
have entryD (X Y : 'M[K]_1) : (X + Y) 0 0 = X 0 0 + Y 0 0 by rewrite mxE.
have entryZ k (X : 'M[K]_1) : (k *: X) 0 0 = k * X 0 0 by rewrite mxE.
rewrite /quad tr_col_mx mul_row_block mul_row_col !mulmxDl tr_scalar_mx !mul_scalar_mx -!scalemxAl.
rewrite !mul_mx_scalar !entryD !entryZ -!dot_columns (dotC v b) -/(quad A' v) mxE eqxx mulr1n.
by algebra.
Qed.

Lemma PSD_block :
  PSD A <-> A'^T = A' /\ forall s v, 0 <= p * s ^+ 2 + 2 * s * dot b v + quad A' v.
Proof.
rewrite /PSD {1}/A tr_block_mx tr_scalar_mx trmxK.
split=> [[/eq_block_mx[_ _ _ symA'] A_ge0] | [-> form_ge0]]; split=> //.
- by move=> s v; rewrite -quad_block.
- by move=> u; rewrite -(vsubmxK u) [usubmx u]mx11_scalar quad_block.
Qed.

(** Complete the square: p times the form is (p s + b.v)^2 plus the form of p A' - b b^T. *)
Theorem positive_pivot : 0 < p -> PSD A <-> PSD (p *: A' - outer b).
Proof.
move=> p_gt0; have p_neq0 := lt0r_neq0 p_gt0.
have completed s v : p * (p * s ^+ 2 + 2 * s * dot b v + quad A' v)
                     = (p * s + dot b v) ^+ 2 + quad (p *: A' - outer b) v.
  by rewrite quadD quadN quadZ quad_outer; algebra.
rewrite PSD_block /PSD linearB linearZ /= outer_symmetric.
split=> [[-> form_ge0] | [/addIr/(scalerI p_neq0) symA' rest_ge0]]; split=> //.
- move=> v; have := mulr_ge0 (ltW p_gt0) (form_ge0 (- dot b v / p) v).
  by rewrite completed (mulrC p) divfK // addNr expr2 mul0r add0r.
- by move=> s v; rewrite -(pmulr_rge0 _ p_gt0) completed addr_ge0 ?sqr_ge0.
Qed.

(** The form is then affine in s, so it can stay non-negative only if its slope is 0. *)
Theorem zero_pivot : p = 0 -> PSD A <-> b = 0 /\ PSD A'.
Proof.
rewrite PSD_block => ->; split=> [[symA' form_ge0] | [-> [symA' A'_ge0]]]; last first.
  by split=> // s v; rewrite dot0l mul0r mulr0 !add0r.
split; last by split=> // v; have := form_ge0 0 v; rewrite mulr0 !mul0r !add0r.
by apply/norm2_eq0/(@no_slope _ _ (quad A' b)) => s; have := form_ge0 s b; rewrite mul0r add0r.
Qed.

Theorem negative_pivot : p < 0 -> ~ PSD A.
Proof.
move=> p_lt0 /PSD_block[_ /(_ 1 0)].
by rewrite quad_apply dot0r dot0l mulr0 !addr0 expr1n mulr1 leNgt p_lt0.
Qed.
End Elimination.
