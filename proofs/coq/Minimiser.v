(** * The algebra behind "a minimiser exists when mu < 1"

    The last step of that argument, that a continuous function has a minimum on a compact set, is false
    in a general ordered field. real/MinimiserExists.v takes it over the reals. *)
From LMNN Require Import Base Hinge Frobenius Cone Objective.

(** Finitely many demands, each met by every large c, are met together. *)
Lemma large_enough (K : realFieldType) (I : finType) (need gain : I -> K) :
  (forall i, 0 <= gain i) -> (forall i, gain i = 0 -> need i = 0) ->
  exists2 c, 0 <= c & forall i, need i <= c * gain i.
Proof.
move=> gain_ge0 no_need; exists (\sum_i pos (need i / gain i)) => [|i].
  by apply: sumr_ge0 => i _; apply: pos_ge0.
have [gain0 | gain_neq0] := eqVneq (gain i) 0; first by rewrite no_need // gain0 mulr0.
rewrite -ler_pdivr_mulr ?lt0r ?gain_neq0 ?gain_ge0 // (bigD1 i) //= ler_paddr ?pos_ge //.
by apply: sumr_ge0 => j _; apply: pos_ge0.
Qed.

Section Minimiser.
Context {K : realFieldType} {d n : nat} (P : problem K d n) (Q M : 'M[K]_d).
Hypotheses (validP : valid P) (psdM : PSD M) (symQ : Q^T = Q) (idemQ : Q *m Q = Q).
Local Notation x := (point P).
Let rest : 'M_d := 1%:M - Q.
Let reduced c := Q *m M *m Q + c *: rest.

Lemma rest_gram : rest = rest^T *m rest.
Proof.
have -> : rest^T = rest by rewrite linearB /= trmx1 symQ.
by rewrite mulmxBl mul1mx mulmxBr mulmx1 idemQ subrr subr0.
Qed.

Lemma quad_reduced c v : quad (reduced c) v = quad M (Q *m v) + c * norm2 (rest *m v).
Proof.
rewrite quadD quadZ -{1}symQ quad_congruent {1}rest_gram -[rest^T]mulmx1 quad_congruent.
by rewrite quad_scalar mul1r.
Qed.

Lemma PSD_reduced c : 0 <= c -> PSD (reduced c).
Proof.
move=> c_ge0; apply: PSDD; first by rewrite -{1}symQ; apply: PSD_congruent.
by apply: PSDZ c_ge0 _; rewrite rest_gram; apply: PSD_gram.
Qed.

(** Targets keep their distances, and a large c brings no pair of points closer. *)
Theorem reduction : (forall i j, target P i j -> Q *m (x i - x j) = x i - x j) ->
  exists c, [/\ 0 <= c, PSD (reduced c) & F P (reduced c) <= F P M].
Proof.
move=> inside; pose v (il : 'I_n * 'I_n) := x il.1 - x il.2.
have [il | il | c c_ge0 large] :=
  @large_enough _ _ (fun il => quad M (v il) - quad M (Q *m v il)) (fun il => norm2 (rest *m v il)).
  exact: norm2_ge0.
  by move/norm2_eq0; rewrite mulmxBl mul1mx => /subr0_eq<-; rewrite subrr.
have kept i j : target P i j -> q P (reduced c) i j = q P M i j.
  by move=> ij; rewrite /q quad_reduced mulmxBl mul1mx inside // subrr /norm2 dot0l mulr0 addr0.
have no_closer i l : q P M i l <= q P (reduced c) i l.
  by rewrite /q quad_reduced -ler_subl_addl (large (i, l)).
exists c; split=> //; first exact: PSD_reduced.
apply: ler_add; apply: ler_wpmul2l; rewrite ?pull_ge0 ?mu_ge0 //.
- by do 2![apply: ler_sum => ? ?]; rewrite kept.
- by apply: le_triples => i j l ij; apply: pos_monotone; rewrite kept // ler_sub.
Qed.

(** The hinges are at least 0, and the pull term is <M, S> >= lambda <M, Q>. *)
Theorem growth lambda : PSD (sum_pairs P (C P) - lambda *: Q) ->
  (1 - mu P) * (lambda * \tr (Q *m M *m Q)) <= F P M.
Proof.
move=> /(dot_PSD psdM); rewrite dotDr dotNr dotZr dot_pairs subr_ge0 dot_trace symQ => pull.
rewrite ler_paddr //; first by rewrite mulr_ge0 ?mu_ge0 // triples_ge0 // => *; apply: pos_ge0.
by rewrite ler_wpmul2l ?pull_ge0 // mxtrace_mulC mulmxA idemQ mxtrace_mulC.
Qed.
End Minimiser.
