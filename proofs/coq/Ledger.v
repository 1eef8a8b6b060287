(** * The ledger inequality: one step, the telescope, and the guarantee *)
From LMNN Require Import Base Frobenius Cone Objective Average.

Lemma changes_add_up (K : realFieldType) (x change : nat -> K) T :
  (forall t, (t < T)%N -> x t.+1 <= x t + change t) -> x T <= x 0%N + \sum_(t < T) change t.
Proof.
elim: T => [|T IH] each; first by rewrite big_ord0 addr0.
rewrite big_ord_recr /= addrA (le_trans (each T _)) // ler_add2r.
by apply: IH => t /ltnW; apply: each.
Qed.

Section Ledger.
Context {K : realFieldType} {d n : nat} (P : problem K d n).
Variables (T : nat) (eta : nat -> K) (M : nat -> 'M[K]_d).
Variables (g : nat -> 'I_n -> 'I_n -> 'I_n -> K) (eps : nat -> K) (Z : 'M[K]_d).
Hypotheses (validP : valid P) (psdZ : PSD Z).
Local Notation Y := (Y P eta M g).
Local Notation w := (w P eta M g).
Local Notation W := (W P T eta M g eps).

(** Moving from Y to M' by a matrix that is PSD up to e I takes us no further from Z than the norms show. *)
Lemma correction (Y M' : 'M[K]_d) e : PSD (M' - Y + e%:M) ->
  norm2 (M' - Z) <= norm2 (Y - Z) + norm2 M' - norm2 Y + 2 * e * \tr Z.
Proof.
move=> /(dot_PSD psdZ) inward; apply: (by_slack (addr_ge0 inward inward)).
by rewrite /norm2 !dot_expand dot_scalar (dotC M' Z) (dotC Y Z); algebra.
Qed.

Theorem one_step t : 0 < eta t -> checked_step P eta M g eps t ->
  norm2 (M t.+1 - Z) <= norm2 (M t - Z) - 2 * eta t * (F P (M t) - F P Z) + w t + 2 * eps t * \tr Z.
Proof.
move=> /ltW eta_ge0 [g01 /correction corrected].
have expanded : norm2 (Y t - Z)
    = norm2 (M t - Z) + 2 * eta t * dot (G_with P (g t)) (Z - M t) + eta t ^+ 2 * norm2 (G_with P (g t)).
  rewrite /Statements.Y; move: (G_with P (g t)) => Gt.
  by rewrite /norm2 !dot_expand (dotC (M t) Gt) (dotC Z Gt); algebra.
have convex := mulr_ge0 eta_ge0 (slack_of (weighted_tangent validP (M t) Z g01)).
apply: (by_slack (addr_ge0 (slack_of corrected) (addr_ge0 convex convex))).
by rewrite expanded /Statements.w; algebra.
Qed.

(** The square |M_T - Z + e I|^2 trades the one term that depends on Z for the telescope's last term. *)
Lemma trace_trade (MT : 'M[K]_d) e : 2 * e * \tr Z <= 2 * e * \tr MT + d%:R * e ^+ 2 + norm2 (MT - Z).
Proof.
apply: (by_slack (norm2_ge0 (MT - Z + e%:M))).
by rewrite /norm2 !dot_expand !(dotC e%:M) !dot_scalar mxtrace_scalar -[e *+ d]mulr_natr; algebra.
Qed.

Hypotheses (sizes : steps T eta) (checked : checked_run P T eta M g eps).

Theorem regret : 2 * (\sum_(t < T) eta t * (F P (M t) - F P Z)) <= norm2 (M 0%N - Z) + W.
Proof.
pose change t := w t + 2 * eps t * \tr Z - 2 * (eta t * (F P (M t) - F P Z)).
have summed : norm2 (M T - Z) <= norm2 (M 0%N - Z) + \sum_(t < T) change t.
  apply: (@changes_add_up _ (fun t => norm2 (M t - Z)) change) => t t_lt.
  by apply: (by_slack (slack_of (one_step (sizes.2 t t_lt) (checked t_lt)))); rewrite /change; algebra.
have traded := trace_trade (M T) (\sum_(t < T) eps t).
apply: (by_slack (addr_ge0 (slack_of summed) (slack_of traded))).
by rewrite [\sum_(t < T) change t]sumrB [\sum_(t < T) (w t + _)]big_split /= -mulr_suml -!mulr_sumr /Statements.W; algebra.
Qed.

Variable b : nat.
Hypothesis best_b : best P T M b.

Theorem gap_below_ledger : gap P T eta M b Z <= (norm2 (M 0%N - Z) + W) / (2 * A_T T eta).
Proof. exact: gap_from_regret regret. Qed.

Theorem gap_below_bound : W <= B_data P ^+ 2 * (\sum_(t < T) eta t ^+ 2) ->
  gap P T eta M b Z <= bound P T eta M Z.
Proof. by move=> W_small; apply: gap_from_regret => //; rewrite (le_trans regret) ?ler_add2l. Qed.
End Ledger.
