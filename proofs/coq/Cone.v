(** * Quadratic forms, and the cone of PSD matrices *)
From LMNN Require Import Base Frobenius.

Section Forms.
Context {K : realFieldType} {d : nat}.
Implicit Types (A B : 'M[K]_d) (u v : 'cV[K]_d).

(** ** [quad A v] is linear in A and quadratic in v *)

Lemma quad_dot A v : quad A v = dot A (outer v).
Proof. by rewrite dot_trace trmx_mul trmxK mulmxA mxtrace_mulC mulmxA trace_mx11. Qed.

Lemma quad_apply A v : quad A v = dot v (A *m v).
Proof. by rewrite dot_columns mulmxA. Qed.

Lemma quadD A B v : quad (A + B) v = quad A v + quad B v.
Proof. by rewrite !quad_dot dotDl. Qed.

Lemma quadN A v : quad (- A) v = - quad A v.
Proof. by rewrite !quad_dot dotNl. Qed.

Lemma quadZ k A v : quad (k *: A) v = k * quad A v.
Proof. by rewrite !quad_dot dotZl. Qed.

Lemma quad_scalar e v : quad e%:M v = e * norm2 v.
Proof. by rewrite quad_apply mul_scalar_mx dotZr. Qed.

Lemma quad_outer u v : quad (outer u) v = dot u v ^+ 2.
Proof. by rewrite quad_dot dot_outer. Qed.

Lemma quad_along A u v s : A^T = A ->
  quad A (v + s *: u) = quad A v + 2 * s * dot (A *m u) v + s ^+ 2 * quad A u.
Proof.
move=> symA; have swap : dot u (A *m v) = dot (A *m u) v by rewrite !dot_columns trmx_mul symA mulmxA.
by rewrite !quad_apply mulmxDr -scalemxAr !dot_expand swap (dotC v (A *m u)); algebra.
Qed.

Lemma outer_symmetric v : (outer v)^T = outer v.
Proof. by rewrite trmx_mul trmxK. Qed.

(** ** The cone *)

Lemma PSD0 : PSD (0 : 'M[K]_d).
Proof. by split=> [|v]; rewrite ?trmx0 // quad_dot dot0l. Qed.

Lemma PSD_scalar e : 0 <= e -> PSD (e%:M : 'M[K]_d).
Proof. by split=> [|v]; rewrite ?tr_scalar_mx // quad_scalar mulr_ge0 ?norm2_ge0. Qed.

Lemma PSD_outer v : PSD (outer v).
Proof. by split=> [|u]; rewrite ?outer_symmetric // quad_outer sqr_ge0. Qed.

Lemma PSDD A B : PSD A -> PSD B -> PSD (A + B).
Proof.
move=> [symA A_ge0] [symB B_ge0]; split=> [|v]; first by rewrite linearD /= symA symB.
by rewrite quadD addr_ge0.
Qed.

Lemma PSDZ k A : 0 <= k -> PSD A -> PSD (k *: A).
Proof.
move=> k_ge0 [symA A_ge0]; split=> [|v]; first by rewrite linearZ /= symA.
by rewrite quadZ mulr_ge0.
Qed.

Lemma PSD_sum I (s : seq I) (f : I -> 'M[K]_d) : (forall i, PSD (f i)) -> PSD (\sum_(i <- s) f i).
Proof. by move=> each; apply: (big_ind PSD) => //; [exact: PSD0 | exact: PSDD]. Qed.

(** ** One step of Gaussian elimination, in the direction u *)

(** If the form vanishes at u, it is affine and non-negative along v + s u, hence constant. *)
Lemma PSD_kernel A u : PSD A -> quad A u = 0 -> A *m u = 0.
Proof.
move=> [symA A_ge0] flat; apply/norm2_eq0/(@no_slope _ _ (quad A (A *m u))) => s.
by have := A_ge0 (A *m u + s *: u); rewrite quad_along // flat mulr0 addr0 addrC.
Qed.

(** What is left after completing the square. Division by 0 gives 0, so a zero pivot removes nothing. *)
Definition eliminate A u := A - (quad A u)^-1 *: outer (A *m u).

Lemma PSD_eliminate A u : PSD A -> PSD (eliminate A u).
Proof.
move=> psdA; have [symA A_ge0] := psdA; rewrite /eliminate.
have [-> | pivot_neq0] := eqVneq (quad A u) 0; first by rewrite invr0 scale0r subr0.
split=> [|v]; first by rewrite linearB linearZ /= symA outer_symmetric.
apply: (by_slack (A_ge0 (v + (- dot (A *m u) v / quad A u) *: u))).
by rewrite quad_along // quadD quadN quadZ quad_outer; field.
Qed.

Lemma eliminate_apply A u v :
  eliminate A u *m v = A *m v - ((quad A u)^-1 * dot (A *m u) v) *: (A *m u).
Proof.
rewrite mulmxBl -scalemxAl /outer -(mulmxA (A *m u)) [_^T *m v]mx11_scalar -dot_columns.
by rewrite mul_mx_scalar scalerA.
Qed.

Lemma eliminate_kills A u : PSD A -> eliminate A u *m u = 0.
Proof.
move=> psdA; rewrite eliminate_apply dotC -quad_apply.
have [/(PSD_kernel psdA)-> | pivot_neq0] := eqVneq (quad A u) 0; first by rewrite scaler0 subr0.
by rewrite mulVf // scale1r subrr.
Qed.

Lemma eliminate_keeps_kernel A u v : A^T = A -> A *m v = 0 -> eliminate A u *m v = 0.
Proof.
move=> symA Av0; rewrite eliminate_apply dot_columns trmx_mul symA -mulmxA Av0.
by rewrite mulmx0 mxE mulr0 scale0r subr0.
Qed.

(** ** Two PSD matrices have a non-negative inner product

    Eliminate the columns of A one by one. Each step removes a multiple of some v v^T, whose inner
    product with Z is the form of Z at v. This needs no eigenvalues, so it holds in any ordered field. *)
Theorem dot_PSD A Z : PSD A -> PSD Z -> 0 <= dot A Z.
Proof.
move=> psdA [_ Z_ge0]; have : forall k, k \notin enum 'I_d -> col k A = 0 by move=> k; rewrite mem_enum.
elim: (enum 'I_d) A psdA => [|k rest IH] A psdA others_are_0.
  suff -> : A = 0 by rewrite dot0l.
  by apply/matrixP=> i j; have /colP/(_ i) := others_are_0 j isT; rewrite !mxE.
pose u : 'cV[K]_d := delta_mx k 0; have [symA A_ge0] := psdA.
have remainder : 0 <= dot (eliminate A u) Z.
  apply: IH (PSD_eliminate u psdA) _ => j j_done; rewrite colE.
  have [-> | j_neq_k] := eqVneq j k; first exact: eliminate_kills.
  by rewrite eliminate_keeps_kernel // -colE others_are_0 // inE negb_or j_neq_k.
apply: le_trans remainder _.
by rewrite !dot_expand ger_addl oppr_le0 dotC -quad_dot mulr_ge0 ?invr_ge0.
Qed.
End Forms.

(** ** Change of variables *)
Section Congruence.
Context {K : realFieldType} {d r : nat}.

Lemma quad_congruent (A : 'M[K]_d) (B : 'M_(d, r)) v : quad (B^T *m A *m B) v = quad A (B *m v).
Proof. by rewrite /quad trmx_mul !mulmxA. Qed.

Lemma PSD_congruent (A : 'M[K]_d) (B : 'M_(d, r)) : PSD A -> PSD (B^T *m A *m B).
Proof.
move=> [symA A_ge0]; split=> [|v]; last by rewrite quad_congruent.
by rewrite !trmx_mul trmxK symA mulmxA.
Qed.

Lemma PSD_gram (B : 'M[K]_(d, r)) : PSD (B^T *m B).
Proof. by rewrite -[B^T]mulmx1; apply/PSD_congruent/PSD_scalar/ler01. Qed.
End Congruence.
