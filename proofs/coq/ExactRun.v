(** * The theorem: an exact run passes the checker with the weights gamma and every eps_t = 0 *)
From LMNN Require Import Base Frobenius Cone Clipping Objective Average Ledger.

Section ExactRun.
Context {K : realFieldType} {d n : nat} (P : problem K d n).
Variables (T : nat) (eta : nat -> K) (M : nat -> 'M[K]_d).
Hypothesis run : exact_run P T eta M.
Let g t := gammas P (M t).
Let eps (t : nat) : K := 0.

Lemma exact_step_splits t : (t < T)%N -> splits (Y P eta M g t) (M t.+1).
Proof.
case/run.2=> U [lambda [orthU decomposed ->]].
by rewrite [Y _ _ _ _ _]decomposed; apply: clipped_splits.
Qed.

Theorem exact_iterates_PSD t : (t <= T)%N -> PSD (M t).
Proof. by case: t => [_ | t /exact_step_splits[] //]; apply: run.1. Qed.

Theorem exact_average_PSD : steps T eta -> PSD (average T eta M).
Proof. by move=> sizes; apply: PSD_average => // t /ltnW; apply: exact_iterates_PSD. Qed.

Lemma exact_run_checked : checked_run P T eta M g eps.
Proof.
move=> t /exact_step_splits[_ psdN _]; split; first exact: gammas_weights.
by rewrite raddf0 addr0.
Qed.

(** Clipping does not lengthen Y_t and kappa is 0, so w_t <= eta_t^2 |G_t|^2 <= eta_t^2 B_data^2. *)
Lemma exact_W_small : valid P -> W P T eta M g eps <= B_data P ^+ 2 * (\sum_(t < T) eta t ^+ 2).
Proof.
move=> validP; rewrite /W [\sum_(t < T) eps t]big1 // expr0n !(mulr0, mul0r, addr0) mulr_sumr.
apply: ler_sum => t _; have shorter := slack_of (splits_shorter (exact_step_splits (ltn_ord t))).
have bounded := slack_of (G_bounded validP (gammas_weights P (M t))).
apply: (by_slack (addr_ge0 shorter (mulr_ge0 (sqr_ge0 (eta t)) bounded))).
by rewrite /w kappa_gammas -/(g t); algebra.
Qed.

Theorem exact_gap b Z : valid P -> steps T eta -> best P T M b -> PSD Z ->
  gap P T eta M b Z <= bound P T eta M Z.
Proof.
move=> validP sizes best_b psdZ.
exact: (gap_below_bound validP psdZ sizes exact_run_checked best_b (exact_W_small validP)).
Qed.
End ExactRun.

(** One exact step, as textbooks give it: project, expand the square, then use convexity and |G| <= B_data. *)
Theorem exact_descent (K : realFieldType) d n (P : problem K d n) eta M U lambda Z :
  valid P -> 0 < eta -> orthogonal U -> M - eta *: G P M = spectral U lambda -> PSD Z ->
  norm2 (clipped U lambda - Z) <= norm2 (M - Z) - 2 * eta * (F P M - F P Z) + eta ^+ 2 * B_data P ^+ 2.
Proof.
move=> validP /ltW eta_ge0 /(clipped_splits lambda) split decomposed psdZ.
have nearer : norm2 (clipped U lambda - Z) <= norm2 (M - eta *: G P M - Z).
  have nearest := projection_nearest (splits_is_projection split) psdZ.
  by rewrite decomposed (le_trans _ nearest) // ler_addl norm2_ge0.
have convex := mulr_ge0 eta_ge0 (slack_of (tangent validP M Z)).
have bounded := mulr_ge0 (sqr_ge0 eta) (slack_of (G_bounded validP (gammas_weights P M))).
apply: le_trans nearer (by_slack (addr_ge0 bounded (addr_ge0 convex convex)) _).
rewrite -/(G P M); move: (G P M) => Gt.
by rewrite /norm2 !dot_expand (dotC M Gt) (dotC Z Gt); algebra.
Qed.
