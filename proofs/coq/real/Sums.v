(** * Exact sums over a list, and absolute values *)
From Coq Require Export Reals List Permutation Lra Lia ssreflect.
From LMNN.real Require Export FilterClaims.
#[export] Set Bullet Behavior "Strict Subproofs".
Open Scope R_scope.

Lemma abs_cases x : Rabs x = x /\ 0 <= x \/ Rabs x = - x /\ x <= 0.
Proof. by split_Rabs; lra. Qed.

(** Linear arithmetic, with a case for the sign of each absolute value. *)
Ltac name_size x := have := abs_cases x; let size := fresh "size" in set (size :=
  Rabs x) in *; clearbody size.
Ltac by_signs :=
  unfold holds in *;
  repeat match goal with _ : context [Rabs ?x] |- _ => name_size x | |- context [Rabs ?x] => name_size x end;
  lra.

Lemma abs_range x : - Rabs x <= x <= Rabs x.
Proof. by_signs. Qed.

Lemma abs_product a b A B : Rabs a <= A -> Rabs b <= B -> Rabs (a * b) <= A * B.
Proof. by rewrite Rabs_mult; apply: Rmult_le_compat; apply: Rabs_pos. Qed.

Lemma abs_square a : Rabs a * Rabs a = a * a.
Proof. by split_Rabs; ring. Qed.

Section Sums.
Context {I : Type}.
Implicit Types (l : list I) (s t : I -> R).

Lemma sum_le l s t : (forall i, s i <= t i) -> sum l s <= sum l t.
Proof. by move=> each; elim: l => [|i l IH] /=; [|have := each i]; lra. Qed.

Lemma sum_ext l s t : (forall i, s i = t i) -> sum l s = sum l t.
Proof. by move=> each; elim: l => //= i l ->; rewrite each. Qed.

Lemma sum_add l s t : sum l (fun i => s i + t i) = sum l s + sum l t.
Proof. by elim: l => [|i l IH] /=; lra. Qed.

Lemma sum_scale l c t : sum l (fun i => c * t i) = c * sum l t.
Proof. by elim: l => [|i l IH] /=; lra. Qed.

Lemma sum_const l c : sum l (fun _ => c) = INR (length l) * c.
Proof. by elim: l => [|i l IH]; [simpl | rewrite [length _]/= S_INR [sum _ _]/=]; lra. Qed.

Lemma sum_ge0 l t : (forall i, 0 <= t i) -> 0 <= sum l t.
Proof. by move=> /(sum_le l); rewrite sum_const Rmult_0_r. Qed.

Lemma sum_app l l' t : sum (l ++ l') t = sum l t + sum l' t.
Proof. by elim: l => [|i l IH] /=; lra. Qed.

Lemma sum_order l l' t : Permutation l l' -> sum l t = sum l' t.
Proof. by elim=> /= *; lra. Qed.

Lemma sum_map {J} (l : list J) (f : J -> I) t : sum (map f l) t = sum l (fun j => t (f j)).
Proof. by elim: l => //= j l ->. Qed.

Lemma sum_holds l a r x : (forall i, holds (a i) (r i) (x i)) -> holds (sum l a) (sum l r) (sum l x).
Proof. by move=> each; elim: l => [|i l IH] /=; [|have := each i => ?]; by_signs. Qed.
End Sums.

Lemma sum_swap {I J} (l : list I) (l' : list J) t :
  sum l (fun i => sum l' (t i)) = sum l' (fun j => sum l (fun i => t i j)).
Proof. by elim: l => [|i l IH] /=; [rewrite sum_const Rmult_0_r | rewrite sum_add IH]. Qed.

Lemma sum_pairs {I J} (l : list I) (l' : list J) t :
  sum (list_prod l l') t = sum l (fun i => sum l' (fun j => t (i, j))).
Proof. by elim: l => //= i l IH; rewrite sum_app sum_map IH. Qed.
