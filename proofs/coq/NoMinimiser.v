(** * At mu = 1 there may be no minimiser

    For six points in the plane, F > 1 on the whole cone, yet F comes as close to 1 as we like. *)
From LMNN Require Import Base Hinge Frobenius Cone.

Section NoMinimiser.
Variable K : realFieldType.

(** The points (0,0) (1,0) (0,0) (0,10) (1,9) (1,11), labels A A B A A B, targets 0 -> 1 and 3 -> 4. *)
Let across i : K := (nth 0 [:: 0; 1; 0; 0; 1; 1] i)%N%:R.
Let up i : K := (nth 0 [:: 0; 0; 0; 10; 9; 11] i)%N%:R.
Let class i := (nth 0 [:: 0; 0; 1; 0; 0; 1] i)%N.
Let aims i j := (i, j) \in [:: (0, 1); (3, 4)]%N.
Let pair (s t : K) : 'cV[K]_2 := \col_a if a == 0 then s else t.

Definition six_points : problem K 2 6 :=
  {| point i := pair (across i) (up i); label i := class i; target i j := aims i j; mu := 1 |}.

Lemma six_points_valid : valid six_points.
Proof.
split=> [|i j]; first by rewrite ler01 lexx.
by rewrite /= /aims !inE -val_eqE /= => /orP[] /eqP[-> ->].
Qed.

Lemma quad_plane (M : 'M[K]_2) s t : M^T = M ->
  quad M (pair s t) = M 0 0 * s ^+ 2 + 2 * M 0 1 * s * t + M 1 1 * t ^+ 2.
Proof.
move=> /matrixP/(_ 0 1); rewrite mxE => swap.
have sum2 (f : 'I_2 -> K) : \sum_a f a = f 0 + f 1.
  by rewrite big_ord_recl big_ord1; congr (f _ + f _); apply: val_inj.
rewrite quad_dot /dot !sum2 !outerE !mxE swap /=.
by move: (M 0 0) (M 0 1) (M 1 1) => a b c; ring.
Qed.

(** Two targets and two impostors make four hinges. *)
Lemma four_hinges (M : 'M[K]_2) : M^T = M -> let: (a, b, c) := (M 0 0, M 0 1, M 1 1) in
  F six_points M = pos (1 + a) + pos (1 - 4 * b)
                   + (pos (1 - 22 * b - 121 * c) + pos (1 + a - 2 * b - 99 * c)).
Proof.
move=> symM; pose distance i j := quad M (pair (across i - across j) (up i - up j)).
have q_distance i j : q six_points M i j = distance i j.
  by congr quad; apply/colP=> a; rewrite !mxE; case: ifP.
have -> : F six_points M
    = \sum_(0 <= i < 6) \sum_(0 <= j < 6 | aims i j) \sum_(0 <= l < 6 | class l != class i)
      pos (1 + distance i j - distance i l).
  rewrite /F subrr mul0r add0r mul1r.
  by do 3![rewrite big_mkord; apply: eq_bigr => ? _]; rewrite !q_distance.
rewrite unlock /= !(addr0, add0r) [pos (_ - distance 3%N 2%N) + _]addrC addrACA /distance !quad_plane //.
move: (M 0 0) (M 0 1) (M 1 1) => a b c.
by congr (pos _ + pos _ + (pos _ + pos _)); rewrite /across /up /=; ring.
Qed.

(** Either a > 0 and the first hinge is above 1, or a = 0, so b = 0, and the first two are 1 each. *)
Lemma always_above_1 M : PSD M -> 1 < F six_points M.
Proof.
move=> [symM M_ge0]; rewrite (four_hinges symM) ltr_paddr ?addr_ge0 ?pos_ge0 //.
have form_ge0 s t := M_ge0 (pair s t); have := form_ge0 1 0.
rewrite quad_plane // expr1n expr0n !mulr0 !addr0 mulr1 le0r => /predU1P[a0 | a_gt0].
- have b0 : M 0 1 = 0.
    apply: (@no_slope _ _ (M 1 1)) => s; apply: (by_slack (form_ge0 s 1)).
    by rewrite quad_plane // a0; move: (M 0 1) (M 1 1) => b c; ring.
  by rewrite a0 b0 mulr0 subr0 addr0 (pos_id ler01) ltr_addl ltr01.
- by rewrite ltr_paddr ?pos_ge0 // (lt_le_trans _ (pos_ge _)) // ltr_addl.
Qed.

(** For c >= 1, the matrix [[1/(16 c), 1/4], [1/4, c]] switches off all but the first hinge. *)
Lemma close_to_1 c : 1 <= c -> exists2 M, PSD M & F six_points M = 1 + (16 * c)^-1.
Proof.
move=> c_ge1; have c_gt0 : 0 < c := lt_le_trans ltr01 c_ge1; have c_neq0 := lt0r_neq0 c_gt0.
have a_gt0 : 0 < (16 * c)^-1 by rewrite invr_gt0 mulr_gt0 ?ltr0n.
have a_le1 : (16 * c)^-1 <= 1 by rewrite invf_le1 ?mulr_ege1 ?mulr_gt0 ?ltr0n ?ler1n.
pose M := c *: outer (pair (4 * c)^-1 1).
have psdM : PSD M by apply: PSDZ (ltW c_gt0) (PSD_outer _).
exists M => //; rewrite (four_hinges psdM.1).
have [-> -> ->] : [/\ M 0 0 = (16 * c)^-1, M 0 1 = 4^-1 & M 1 1 = c].
  by split; rewrite mxE outerE !mxE /=; field.
have room (k : nat) (slack : K) : 0 <= slack -> 0 <= k%:R * (c - 1) + slack.
  by move=> slack_ge0; rewrite addr_ge0 ?mulr_ge0 ?subr_ge0.
rewrite (pos_id (addr_ge0 ler01 (ltW a_gt0))) !pos_eq0 ?addr0 //.
- apply: (by_slack (room 99%N _ (addr_ge0 (slack_of a_le1) (divr_ge0 (ler0n _ 195) (ler0n _ 2))))).
  by field.
- by apply: (by_slack (room 121%N _ (divr_ge0 (ler0n _ 251) (ler0n _ 2)))); field.
- by apply: (by_slack (lexx 0)); field.
Qed.

Theorem never_reached M : ~ minimiser six_points M.
Proof.
case=> /always_above_1; rewrite -subr_gt0; set excess := _ - 1 => excess_gt0 least.
have [|Z /least + FZ] := @close_to_1 (1 + excess^-1); first by rewrite ler_addl invr_ge0 ltW.
apply/negP; rewrite FZ -ltNge -ltr_subr_addl -/excess -[X in _ < X]invrK.
have c_gt0 : 0 < 1 + excess^-1 by rewrite addr_gt0 ?ltr01 ?invr_gt0.
rewrite ltf_pinv ?posrE ?invr_gt0 ?mulr_gt0 ?ltr0n //.
by apply: lt_le_trans (ler_pemull (ltW c_gt0) _); rewrite ?ltr_addr ?ltr01 ?ler1n.
Qed.
End NoMinimiser.
