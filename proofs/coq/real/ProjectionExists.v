(** * Every symmetric matrix has a projection: the nearest PSD matrix, found without eigenvalues *)
From LMNN Require Import Base Frobenius Cone.
From LMNN.real Require Import Compactness.

Section ProjectionExists.
Context {K : realFieldType} (completeK : complete K) {d : nat} (Y : 'M[K]_d).
Implicit Types P X Z : 'M[K]_d.

Lemma nearest_exists : exists2 P, PSD P & forall Z, PSD Z -> norm2 (P - Y) <= norm2 (Z - Y).
Proof.
apply: (convex_minimum completeK (B := fun X => PSD X /\ norm2 (X - Y) <= norm2 (0 - Y))).
- move=> P; exists (2 *: (P - Y)) => Z; apply: (by_slack (norm2_ge0 (Z - P))).
  by rewrite /norm2 !dot_expand (dotC Z P) (dotC Y Z) (dotC Y P); algebra.
- by move=> X [psdX _]; rewrite norm2_ge0.
- move=> v; exists (quad Y v + norm2 (0 - Y) + norm2 (outer v)) => X [_ /slack_of near].
  rewrite !quad_dot -[in dot X _](subrK Y X) dotDl; move: (X - Y) (outer v) near => D V near.
  rewrite -(@ler_pmul2l _ 2) ?ltr0n //.
  have squares := addr_ge0 (norm2_ge0 (D - V)) (addr_ge0 (norm2_ge0 D) (norm2_ge0 V)).
  apply: (by_slack (addr_ge0 (addr_ge0 near near) squares)); move: (norm2 (0 - Y)) => top.
  by rewrite /norm2 !dot_expand (dotC V D); algebra.
- move=> Z psdZ; have /orP[? | ?] := le_total (norm2 (Z - Y)) (norm2 (0 - Y)); first by exists Z.
  by exists 0 => //; split=> //; apply: PSD0.
Qed.

(** If no short step from N in the direction D shortens it, then the angle between them is not obtuse. *)
Lemma not_obtuse (N D : 'M[K]_d) : (forall t, 0 < t <= 1 -> norm2 N <= norm2 (N + t *: D)) -> 0 <= dot N D.
Proof.
move=> no_shorter; have [// | obtuse] := leP 0 (dot N D); rewrite -oppr_gt0 in obtuse.
have total_gt0 : 0 < norm2 D + - dot N D by rewrite ltr_paddl ?norm2_ge0.
pose t := - dot N D / (norm2 D + - dot N D); have t_gt0 : 0 < t by apply: divr_gt0.
have /no_shorter : 0 < t <= 1 by rewrite t_gt0 ler_pdivr_mulr // mul1r ler_addr norm2_ge0.
have -> : norm2 (N + t *: D) = norm2 N - t * (1 + t) * - dot N D.
  move: (lt0r_neq0 total_gt0); rewrite /t /norm2 !dot_expand (dotC D N).
  by name_unknowns=> nonzero; field.
by rewrite ler_addl oppr_ge0 leNgt (mulr_gt0 (mulr_gt0 t_gt0 (addr_gt0 ltr01 t_gt0)) obtuse).
Qed.

Theorem projection_found : Y^T = Y -> exists P, is_projection Y P.
Proof.
move=> symY; have [P psdP nearest] := nearest_exists; exists P.
have inward D : (forall t, 0 < t <= 1 -> PSD (P + t *: D)) -> 0 <= dot (P - Y) D.
  by move=> stays; apply: not_obtuse => t /stays/nearest; rewrite addrAC.
have psdN : PSD (P - Y).
  split=> [|v]; first by rewrite linearB /= symY psdP.1.
  by rewrite quad_dot inward // => t /andP[/ltW t_ge0 _]; apply: PSDD psdP (PSDZ t_ge0 (PSD_outer v)).
split=> //; apply: le_anti; rewrite dot_PSD // andbT dotC -oppr_ge0 -dotNr inward // => t /andP[_ t_le1].
by rewrite scalerN -{1}[P]scale1r -scalerBl; apply: PSDZ psdP; rewrite subr_ge0.
Qed.
End ProjectionExists.
