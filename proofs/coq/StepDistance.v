(** * How far a matrix is from the exact projection, from an approximate eigendecomposition *)
From LMNN Require Import Base Hinge Frobenius Cone Clipping.

Section StepDistance.
Context {K : realFieldType} {d : nat}.
Implicit Types (U Y P N S : 'M[K]_d) (lambda : 'rV[K]_d).

(** With D = P' - P and E = Y - P' + N', the product <D, D + E> is <P' - P, N' - N>, which is at most
    <P', N'>. Completing the square puts D within c + e/2 of -E/2. *)
Theorem near_projection Y P P' N' e c : is_projection Y P -> PSD P' -> PSD N' -> 0 <= e -> 0 <= c ->
  norm2 (Y - P' + N') <= e ^+ 2 -> dot P' N' <= c ^+ 2 -> norm_le (P' - P) (e + c).
Proof.
move=> [psdP psdN perpendicular] psdP' psdN' e_ge0 c_ge0 E_le overlap.
have monotone : dot (P' - P) (P' - P + (Y - P' + N')) <= c ^+ 2.
  rewrite -[c ^+ 2]addr0 -perpendicular.
  apply: (by_slack (addr_ge0 (slack_of overlap) (addr_ge0 (dot_PSD psdP psdN') (dot_PSD psdP' psdN)))).
  by rewrite !dot_expand; algebra.
move: (P' - P) (Y - P' + N') E_le monotone => D E E_le monotone.
have half_ge0 : 0 <= 2^-1 :> K by rewrite invr_ge0 ler0n.
have half : norm_le (2^-1 *: E) (2^-1 * e) by apply: norm_leZ.
have centred : norm_le (D + 2^-1 *: E) (c + 2^-1 * e).
  split; first by rewrite addr_ge0 ?mulr_ge0.
  apply: (by_slack (addr_ge0 (mulr_ge0 c_ge0 e_ge0) (addr_ge0 (slack_of monotone) (slack_of half.2)))).
  by rewrite /norm2 !dot_expand (dotC E D); name_unknowns; field.
have -> : e + c = c + 2^-1 * e + 2^-1 * e by field.
by rewrite -[D](addrK (2^-1 *: E)); apply: norm_leD centred (norm_leN half).
Qed.

(** ** The pair P', N' that any U and lambda give *)

Lemma clipped_difference U lambda : clipped U lambda - clipped U (- lambda) = spectral U lambda.
Proof.
rewrite spectralB; congr spectral; apply/rowP=> k; rewrite !mxE.
have [ge0 | /ltW le0] := leP 0 (lambda 0 k).
- by rewrite pos_id // pos_eq0 ?oppr_le0 // subr0.
- by rewrite pos_eq0 // pos_id ?oppr_ge0 // sub0r opprK.
Qed.

Lemma dot_clipped U lambda : dot (clipped U lambda) (clipped U (- lambda))
  = \sum_i \sum_j pos (lambda 0 i) * pos (- lambda 0 j) * dot (col i U) (col j U) ^+ 2.
Proof.
rewrite /clipped !spectral_sum dotC dot_sumr; apply: eq_bigr => i _.
by rewrite dotC dot_sumr; apply: eq_bigr => j _; rewrite dotZl dotZr dot_outer !mxE mulrA.
Qed.

(** ** From the distance to P', to the distance to P *)

Lemma distance_at_most S P P' a r : 0 <= a -> 0 <= r -> norm2 (P' - P) <= r ^+ 2 ->
  norm2 (S - P') <= a ^+ 2 -> norm2 (S - P) <= (a + r) ^+ 2.
Proof.
move=> a_ge0 r_ge0 close near; have [_] := norm_leD (conj a_ge0 near) (conj r_ge0 close).
by rewrite addrA subrK.
Qed.

Lemma distance_at_least S P P' a r : 0 <= a -> 0 <= r -> norm2 (P' - P) <= r ^+ 2 ->
  (a + r) ^+ 2 <= norm2 (S - P') -> a ^+ 2 <= norm2 (S - P).
Proof.
move=> a_ge0 r_ge0 close far; have /orP[// | near] := le_total (a ^+ 2) (norm2 (S - P)).
have /slack_of cross := dot_le (conj a_ge0 near) (norm_leN (conj r_ge0 close)).
apply: (by_slack (addr_ge0 (addr_ge0 cross cross) (addr_ge0 (slack_of close) (slack_of far)))).
by rewrite /norm2 !dot_expand (dotC P S) (dotC P' S) (dotC P' P); algebra.
Qed.

(** ** A matrix within eps of a PSD one has no form below - eps |v|^2 *)
Theorem PSD_shifted N N' eps : N^T = N -> PSD N' -> 0 <= eps -> norm2 (N - N') <= eps ^+ 2 ->
  PSD (N + eps%:M).
Proof.
move=> symN [_ N'_ge0] eps_ge0 close; split=> [|v]; first by rewrite linearD /= symN tr_scalar_mx.
have /slack_of small := dot_le (norm_leN (conj eps_ge0 close)) (norm_le_outer v).
apply: (by_slack (addr_ge0 (N'_ge0 v) small)).
by rewrite quadD quad_scalar !quad_dot !dot_expand; algebra.
Qed.
End StepDistance.
