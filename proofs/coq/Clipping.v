(** * Eigenvalue clipping splits Y as P - N, with P and N PSD and P N = 0, and nothing else does *)
From LMNN Require Import Base Hinge Frobenius Cone.

Section Clipping.
Context {K : realFieldType} {d : nat}.
Implicit Types (U P N : 'M[K]_d) (lambda nu : 'rV[K]_d).

Lemma spectralE U lambda i j : spectral U lambda i j = \sum_k U i k * lambda 0 k * U j k.
Proof. by rewrite /spectral mul_mx_diag mxE; apply: eq_bigr => k _; rewrite !mxE. Qed.

Lemma spectral_sum U lambda : spectral U lambda = \sum_k lambda 0 k *: outer (col k U).
Proof.
apply/matrixP=> i j; rewrite spectralE summxE; apply: eq_bigr => k _.
by rewrite mxE outerE !mxE mulrCA mulrA.
Qed.

Lemma PSD_spectral U lambda : (forall k, 0 <= lambda 0 k) -> PSD (spectral U lambda).
Proof. by move=> lambda_ge0; rewrite spectral_sum; apply: PSD_sum => k; apply: PSDZ (PSD_outer _). Qed.

Lemma spectralB U lambda nu : spectral U lambda - spectral U nu = spectral U (lambda - nu).
Proof. by rewrite /spectral -mulmxBl -mulmxBr -linearB. Qed.

Lemma spectral_mul U lambda nu : orthogonal U ->
  spectral U lambda *m spectral U nu = spectral U (\row_k (lambda 0 k * nu 0 k)).
Proof.
by move=> orthU; rewrite /spectral -mulmx_diag !mulmxA -(mulmxA _ U^T U) orthU mulmx1.
Qed.

Lemma PSD_clipped U lambda : PSD (clipped U lambda).
Proof. by apply: PSD_spectral => k; rewrite mxE pos_ge0. Qed.

Definition splits (Y P : 'M[K]_d) := [/\ PSD P, PSD (P - Y) & P *m (P - Y) = 0].

(** P keeps the positive eigenvalues and N the negative ones, so each product of the two is 0. *)
Lemma clipped_splits U lambda : orthogonal U -> splits (spectral U lambda) (clipped U lambda).
Proof.
move=> orthU; split; first exact: PSD_clipped.
  by rewrite spectralB; apply: PSD_spectral => k; rewrite !mxE subr_ge0 pos_ge.
rewrite spectralB spectral_mul //; apply/matrixP=> i j; rewrite spectralE mxE big1 // => k _.
suff no_overlap (z : K) : pos z * (pos z - z) = 0 by rewrite !mxE no_overlap mulr0 mul0r.
by have [/pos_id-> | /ltW/pos_eq0->] := leP 0 z; rewrite ?subrr ?mulr0 ?mul0r.
Qed.

Lemma splits_perpendicular Y P : splits Y P -> dot P (P - Y) = 0.
Proof. by case=> _ [symN _] PN0; rewrite dot_trace symN PN0 mxtrace0. Qed.

Lemma splits_is_projection Y P : splits Y P -> is_projection Y P.
Proof. by move=> split; have [? ? _] := split; split=> //; apply: splits_perpendicular. Qed.

Theorem clipped_is_projection U lambda : orthogonal U -> is_projection (spectral U lambda) (clipped U lambda).
Proof. by move/(clipped_splits lambda)/splits_is_projection. Qed.

(** |P - P'|^2 = <P - P', N - N'> = - <P, N'> - <P', N> <= 0. *)
Theorem projections_agree Y P P' : is_projection Y P -> is_projection Y P' -> P = P'.
Proof.
move=> [psdP psdN perpendicular] [psdP' psdN' perpendicular']; apply/subr0_eq/norm2_le0.
have cross := addr_ge0 (dot_PSD psdP psdN') (dot_PSD psdP' psdN).
have <- : dot P (P - Y) + dot P' (P' - Y) = 0 by rewrite perpendicular perpendicular' addr0.
by apply: (by_slack cross); rewrite /norm2 !dot_expand; algebra.
Qed.

(** Pythagoras: |Y|^2 = |P|^2 + |N|^2. *)
Lemma splits_shorter Y P : splits Y P -> norm2 P <= norm2 Y.
Proof.
move/splits_perpendicular=> perpendicular; apply: (by_slack (norm2_ge0 (P - Y))).
have -> : norm2 Y = norm2 P + norm2 (P - Y) - 2 * dot P (P - Y).
  by rewrite /norm2 !dot_expand (dotC Y P); algebra.
by rewrite perpendicular mulr0 subr0.
Qed.

(** The angle at P between Y and any PSD Z is not acute. *)
Theorem projection_nearest Y P Z : is_projection Y P -> PSD Z ->
  norm2 (P - Z) + norm2 (Y - P) <= norm2 (Y - Z).
Proof.
move=> [_ psdN perpendicular] psdZ; have inward := dot_PSD psdZ psdN.
have -> : norm2 (Y - Z) = norm2 (P - Z) + norm2 (Y - P) + 2 * dot Z (P - Y) - 2 * dot P (P - Y).
  by rewrite /norm2 !dot_expand (dotC Y P) (dotC Y Z) (dotC P Z); algebra.
by rewrite perpendicular mulr0 subr0 ler_addl mulr_ge0 ?ler0n.
Qed.

Theorem splits_iff_clipped U P lambda : orthogonal U -> splits (spectral U lambda) P <-> P = clipped U lambda.
Proof.
move=> /(clipped_splits lambda) clipping_splits; split=> [P_splits | -> //].
exact: projections_agree (splits_is_projection P_splits) (splits_is_projection clipping_splits).
Qed.
End Clipping.
