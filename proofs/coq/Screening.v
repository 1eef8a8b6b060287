(** * An impostor that is far away under a reference metric is far away under M *)
From LMNN Require Import Base Cone Objective.

Section Screening.
Context {K : realFieldType} {d : nat} (M Ref : 'M[K]_d).

Theorem distance_above c e v : PSD (M - c *: Ref + e%:M) -> c * quad Ref v - e * norm2 v <= quad M v.
Proof.
case=> _ /(_ v) margin; apply: (by_slack margin).
by rewrite !quadD quadN quadZ quad_scalar; algebra.
Qed.

Theorem hinge_inactive n (P : problem K d n) i j l :
  PSD (M - Ref) -> 1 + q P M i j <= q P Ref i l -> h P M i j l <= 0.
Proof.
case=> _ above far; rewrite h_distances subr_le0 (le_trans far) //.
by rewrite -subr_ge0 -quadN -quadD.
Qed.
End Screening.
