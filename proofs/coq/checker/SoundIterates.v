(** * What the accepted steps prove together: PSD iterates, and each step's distance from the exact step *)
From LMNN Require Import Average.
From LMNN.checker Require Export SoundStep.

Definition no_figures := Figures d0 d0 d0 (Enclosure d0 d0) d0 false.

Lemma walkP check (s0 : step) t stored steps done found : walk check t stored steps done = Passed found ->
  exists2 new, found = rev done ++ new /\ size new = size steps & forall u, (u < size steps)%N ->
    check (if u is v.+1 then next_matrix (nth s0 steps v) else stored) (nth s0 steps u) = Passed (nth no_figures new u).
Proof.
elim: steps t stored done => [|s steps IH] t stored done.
  by move/Passed_inj<-; exists [::]; rewrite // cats0 rev'E.
move=> /bindP[f /at_stepP first /IH[new [-> sizes] later]].
exists (f :: new); first by rewrite rev_cons cat_rcons /= sizes.
by case=> // u /later; case: u.
Qed.

Section Iterates.
Context {K : realFieldType} {D : data} {r : run} {found : seq figures}.
Local Notation d := (dimension D).
Local Notation P := (problem_of K D).
Local Notation num := (@num K).
Local Notation T := (size (run_steps r)).
Local Notation eta := (eta_of K r).
Local Notation M := (M_of K D r).
Local Notation g := (g_of K D r).
Local Notation v := (printed r).
Local Notation shift := (claimed_shift (psd_proved (status r)) (value_psd_shift v)).

Lemma check_movesP t longest fs : check_moves t longest fs = Passed tt -> forall u, (u < size fs)%N ->
  let limit := 100 * num (high (miss (nth no_figures fs u))) in
  [\/ at_rest (nth no_figures fs u), limit <= num longest
    | exists2 u', (u' <= u)%N & limit <= num (least_move (nth no_figures fs u'))].
Proof.
elim: fs t longest => // f fs IH t longest; cbn [check_moves]; case: ifP => // here /IH later [_ | u /later].
  move: here; rewrite (@dleE K) numM num_whole num_max le_maxr.
  by case/or3P=> ?; [apply: Or31 | apply: Or32 | apply: Or33; exists 0%N].
cbv zeta; rewrite num_max le_maxr => -[? | /orP[] ? | [u' ? ?]]; [exact: Or31 | exact: Or32 | |]; apply: Or33.
- by exists 0%N.
- by exists u'.+1.
Qed.

Hypotheses (checked : check_data D = Passed tt) (iterates : check_iterates D r = Passed found).

Definition figures_at t := nth no_figures found t.
Definition stored_list t := if t is u.+1 then next_matrix (step_at r u) else start r.

Record iterates_proved : Prop := {
  some_steps : (0 < T)%N;
  tolerance_ge0 : 0 <= num (tolerance r);
  start_nearly_psd : nearly_psd (num (tolerance r)) (stored_at K D r 0);
  start_shifted : PSD (M 0 + (num shift)%:M);
  shift_claimed : forall X : 'M[K]_d,
    PSD (X + (num shift)%:M) -> psd_as_claimed (psd_proved (status r)) (value_psd_shift v) X;
  size_found : size found = T;
  each_step : forall t, (t < T)%N ->
    @step_proved K D (run_precision r) (tolerance r) shift (stored_list t) (step_at r t) (figures_at t);
  moves_checked : check_moves 0 d0 found = Passed tt;
  drift_small : 20 * num (sum_over drift found) <= num (sum_over advance found);
  all_exact : update_proved (status r) -> all is_exact (run_steps r);
  error_low : num (low (value_step_error v)) <= num (largest (fun f => low (miss f)) found);
  error_high : num (largest (fun f => high (miss f)) found) <= num (high (value_step_error v)) }.

Lemma check_iteratesP : iterates_proved.
Proof.
move: iterates => /requiredP[some /requiredP[]]; rewrite (@dleE K) num0 => tau_ge0.
move=> /ensureP[/(@check_shiftP K d)[shift_ge0 claimed] /ensureP[/(check_nearly_psdP tau_ge0)[nearly shifted]]].
move=> /bindP[fs walked /ensureP[moves /requiredP[path /requiredP[exact /requiredP[/andP[lo hi] /Passed_inj same]]]]].
have [new [/= fsE sizes] passed] := walkP (Step d0 [::] [::] (Eigenpairs [::]) None) walked.
rewrite (@dleE K) numM num_whole in path.
rewrite -{}fsE {}same in sizes passed moves path lo hi; split; rewrite -?dleE //.
- by case: (run_steps r) some.
- by move=> t /passed; apply: check_stepP.
- by move=> proved; rewrite proved in exact.
Qed.

Let facts := check_iteratesP.
Let step t (t_lt : (t < T)%N) := each_step facts t_lt.

Theorem sizes_positive : steps T eta.
Proof. by split=> [|t /step/size_positive]; first exact: some_steps facts. Qed.

Lemma iterates_shifted t : (t <= T)%N -> PSD (M t + (num shift)%:M).
Proof. by case: t => [_ | t /step/next_psd]; first exact: start_shifted facts. Qed.

Theorem iterates_psd : let claimed := psd_as_claimed (psd_proved (status r)) (value_psd_shift v) in
  (forall t, (t <= T)%N -> claimed (M t)) /\ claimed (average T eta M).
Proof.
split=> [t t_le|]; apply: (shift_claimed facts); first exact: iterates_shifted.
by apply: (PSD_average_shifted sizes_positive) => t /ltnW; apply: iterates_shifted.
Qed.

Theorem steps_exact : update_proved (status r) -> forall t, (t < T)%N ->
  is_projection (M t - eta t *: G P (M t)) (stored_at K D r t.+1).
Proof.
by move=> /(all_exact facts) exact t t_lt; apply: (exact_projects (step t_lt)); apply: (all_nthP _ exact).
Qed.

Variable Pi : nat -> 'M[K]_d.
Hypothesis projects : forall t, (t < T)%N -> is_projection (Y P eta M g t) (Pi t).
Let apart t (t_lt : (t < T)%N) := distances (step t_lt) (projects t_lt).

Theorem steps_follow t : (t < T)%N -> step_follows K D r Pi t.
Proof.
move=> t_lt; have [m [below small resting]] := miss_small (step t_lt); have [near _ _] := apart t_lt.
have t_found : (t < size found)%N by rewrite (size_found facts).
exists (num (high (miss (figures_at t)))), m; split=> //.
  exact: le_trans ((largestP (fun f => high (miss f)) no_figures found).1 t t_found) (error_high facts).
case: (check_movesP (moves_checked facts) t_found) => [/resting | none | [u u_le long]]; [by right | left..].
  by exists t => //; left; rewrite -num0.
by exists u => //; have [_ _] := apart (leq_ltn_trans u_le t_lt); apply: at_least_le.
Qed.

Theorem path_kept : keeps_to_path K D r Pi.
Proof.
exists (fun t => num (drift (figures_at t))), (fun t => num (advance (figures_at t))); split=> [t t_lt | t t_lt |].
- have [m [below _]] := miss_small (step t_lt); have [near _ _] := apart t_lt.
  rewrite /drift; case: (at_rest _) => [/(_ isT)[G0 small] | _]; [right | by left].
  by split; [split=> //; exists m => //; apply: at_most_le near | apply: num0].
- by have [_ _ long] := apart t_lt; rewrite num_max num0; case: leP => _; [apply: long | left].
- by have := drift_small facts; rewrite !num_sum !(sum_by_index no_figures) (size_found facts).
Qed.

Theorem error_reached : exists2 t, (t < T)%N & at_least (stored_at K D r t.+1 - Pi t) (num (low (value_step_error v))).
Proof.
have := error_low facts; case: (@largestP K _ (fun f => low (miss f)) no_figures found) => _ [-> | [t + ->]].
  by exists 0%N; [apply: some_steps facts | left].
by rewrite (size_found facts) => t_lt low_le; exists t => //; have [_ + _] := apart t_lt; apply: at_least_le.
Qed.
End Iterates.
