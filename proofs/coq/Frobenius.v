(** * The Frobenius inner product, and the triangle inequality without square roots *)
From LMNN Require Import Base.

Section Frobenius.
Context {K : realFieldType} {r c : nat}.
Implicit Types A B D : 'M[K]_(r, c).

(** ** Symmetric and bilinear *)

Lemma dotC A B : dot A B = dot B A.
Proof. by apply: eq_bigr => i _; apply: eq_bigr => j _; rewrite mulrC. Qed.

Lemma dot_trace A B : dot A B = \tr (A *m B^T).
Proof. by apply: eq_bigr => i _; rewrite mxE; apply: eq_bigr => j _; rewrite mxE. Qed.

Lemma dot0l A : dot 0 A = 0.
Proof. by rewrite dot_trace mul0mx mxtrace0. Qed.

Lemma dotDl A B D : dot (A + B) D = dot A D + dot B D.
Proof. by rewrite !dot_trace mulmxDl mxtraceD. Qed.

Lemma dotZl a A B : dot (a *: A) B = a * dot A B.
Proof. by rewrite !dot_trace -scalemxAl mxtraceZ. Qed.

Lemma dotNl A B : dot (- A) B = - dot A B.
Proof. by rewrite -scaleN1r dotZl mulN1r. Qed.

Lemma dot0r A : dot A 0 = 0.
Proof. by rewrite dotC dot0l. Qed.

Lemma dotDr D A B : dot D (A + B) = dot D A + dot D B.
Proof. by rewrite !(dotC D) dotDl. Qed.

Lemma dotZr a A B : dot B (a *: A) = a * dot B A.
Proof. by rewrite !(dotC B) dotZl. Qed.

Lemma dotNr A B : dot B (- A) = - dot B A.
Proof. by rewrite !(dotC B) dotNl. Qed.

(** [rewrite !dot_expand] multiplies out, and leaves an identity for [algebra]. *)
Definition dot_expand := (dotDl, dotDr, dotNl, dotNr, dotZl, dotZr).

Lemma dot_sumr I (s : seq I) (p : pred I) f B :
  dot B (\sum_(i <- s | p i) f i) = \sum_(i <- s | p i) dot B (f i).
Proof. exact: (big_morph (dot B) (dotDr B) (dot0r B)). Qed.

(** ** Positive definite *)

Lemma norm2_ge0 A : 0 <= norm2 A.
Proof. by do 2![apply: sumr_ge0 => ? _]; rewrite -expr2 sqr_ge0. Qed.

Lemma norm2_eq0 A : norm2 A = 0 -> A = 0.
Proof.
rewrite /norm2 /dot pair_bigA /= => /psumr_eq0P each_square_is_0.
apply/matrixP=> i j; apply/eqP; rewrite mxE -sqrf_eq0; apply/eqP.
by apply: (each_square_is_0 _ (i, j)) => // ij _; rewrite -expr2 sqr_ge0.
Qed.

Lemma norm2_le0 A : norm2 A <= 0 -> A = 0.
Proof. by move=> le0; apply/norm2_eq0/le_anti; rewrite le0 norm2_ge0. Qed.

Lemma cauchy_schwarz A B : dot A B ^+ 2 <= norm2 A * norm2 B.
Proof.
have [/norm2_le0-> | B_gt0] := leP (norm2 B) 0.
  by rewrite /norm2 !dot0r expr2 !mulr0.
rewrite -(ler_pmul2l B_gt0); apply: (by_slack (norm2_ge0 (norm2 B *: A - dot A B *: B))).
by rewrite /norm2 !dot_expand (dotC B A); algebra.
Qed.

(** ** "The norm of A is at most a" *)

Definition norm_le A a := 0 <= a /\ norm2 A <= a ^+ 2.

Lemma dot_le A B a b : norm_le A a -> norm_le B b -> dot A B <= a * b.
Proof.
move=> [a_ge0 A_le] [b_ge0 B_le]; apply: le_trans (ler_norm _) _.
rewrite -ler_sqr ?nnegrE ?mulr_ge0 // real_normK ?num_real // exprMn.
by apply: le_trans (cauchy_schwarz A B) _; rewrite ler_pmul ?norm2_ge0.
Qed.

Lemma norm_le0 : norm_le 0 0.
Proof. by split; rewrite // /norm2 dot0l sqr_ge0. Qed.

Lemma norm_leD A a B b : norm_le A a -> norm_le B b -> norm_le (A + B) (a + b).
Proof.
move=> A_le B_le; have cross := dot_le A_le B_le.
case: A_le B_le => a_ge0 A_le [b_ge0 B_le]; split; first exact: addr_ge0.
have -> : (a + b) ^+ 2 = a ^+ 2 + a * b + (a * b + b ^+ 2) by ring.
by rewrite /norm2 dotDl !dotDr (dotC B A); do 2!apply: ler_add.
Qed.

Lemma norm_leN A a : norm_le A a -> norm_le (- A) a.
Proof. by rewrite /norm_le /norm2 dotNl dotNr opprK. Qed.

Lemma norm_leZ k A a : 0 <= k -> norm_le A a -> norm_le (k *: A) (k * a).
Proof.
move=> k_ge0 [a_ge0 A_le]; split; first exact: mulr_ge0.
by rewrite /norm2 dotZl dotZr mulrA -expr2 exprMn ler_wpmul2l ?sqr_ge0.
Qed.

Lemma norm_le_shrink k A a : 0 <= k <= 1 -> norm_le A a -> norm_le (k *: A) a.
Proof.
move=> /andP[k_ge0 k_le1] A_le; have [a_ge0 _] := A_le; have [ka_ge0 kA_le] := norm_leZ k_ge0 A_le.
by split=> //; apply: le_trans kA_le _; rewrite ler_sqr ?nnegrE // ler_pimull.
Qed.
End Frobenius.

Section Square.
Context {K : realFieldType} {d : nat}.
Implicit Types (A : 'M[K]_d) (u v : 'cV[K]_d).

Lemma dot_scalar A e : dot A e%:M = e * \tr A.
Proof. by rewrite dot_trace tr_scalar_mx mul_mx_scalar mxtraceZ. Qed.

Lemma dot_columns u v : dot u v = (u^T *m v) 0 0.
Proof. by rewrite dotC dot_trace mxtrace_mulC trace_mx11. Qed.

Lemma outerE v i j : outer v i j = v i 0 * v j 0.
Proof. by rewrite mxE big_ord1 mxE. Qed.

Lemma dot_outer u v : dot (outer u) (outer v) = dot u v ^+ 2.
Proof.
rewrite /dot expr2 mulr_suml; apply: eq_bigr => i _; rewrite mulr_sumr; apply: eq_bigr => j _.
by rewrite !outerE !big_ord1 mulrACA.
Qed.

Lemma norm_le_outer v : norm_le (outer v) (norm2 v).
Proof. by split; rewrite ?norm2_ge0 // /norm2 dot_outer. Qed.
End Square.
