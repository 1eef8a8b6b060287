(** * The hinge [z]+ is the largest of the linear functions g z with 0 <= g <= 1 *)
From LMNN Require Import Base.

Section Hinge.
Context {K : realFieldType}.
Implicit Types z g : K.

Lemma pos_ge0 z : 0 <= pos z.
Proof. by rewrite le_maxr lexx orbT. Qed.

Lemma pos_ge z : z <= pos z.
Proof. by rewrite le_maxr lexx. Qed.

Lemma pos_id z : 0 <= z -> pos z = z.
Proof. exact: max_l. Qed.

Lemma pos_eq0 z : z <= 0 -> pos z = 0.
Proof. exact: max_r. Qed.

Lemma pos_monotone z z' : z <= z' -> pos z <= pos z'.
Proof. by move=> le_zz'; rewrite le_maxl pos_ge0 (le_trans le_zz') ?pos_ge. Qed.

Lemma pos_scale c z : 0 <= c -> pos (c * z) = c * pos z.
Proof. by move=> c_ge0; rewrite /pos maxr_pmulr // mulr0. Qed.

Lemma gamma_weight z : 0 <= gamma z <= 1.
Proof. by rewrite /gamma; case: ifP; rewrite lexx ler01. Qed.

Lemma hinge_above g z : 0 <= g <= 1 -> g * z <= pos z.
Proof.
case/andP=> g_ge0 g_le1; have [z_ge0 | /ltW z_le0] := leP 0 z.
- by rewrite pos_id // ler_pimull.
- by rewrite pos_eq0 // mulr_ge0_le0.
Qed.

Lemma hinge_touches z : gamma z * z = pos z.
Proof. by rewrite /pos /gamma; case: ltP; rewrite ?mul1r ?mul0r. Qed.
End Hinge.
