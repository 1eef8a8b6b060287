(** * Coq's real numbers, as one of MathComp's ordered fields

    The claim [same_numbers] of ExistenceClaims.v says all that a reader needs of this file. *)
From Coq Require Import Reals Lra ClassicalEpsilon FunctionalExtensionality.
From mathcomp Require Import all_ssreflect all_algebra.
Local Open Scope R_scope.

Definition R_eq x y : bool := Req_EM_T x y.
Lemma R_eqP : Equality.axiom R_eq.
Proof. by move=> x y; apply: sumboolP. Qed.
Canonical R_eqType := EqType R (EqMixin R_eqP).

(** MathComp asks every ring for a way to choose an element. *)
Definition R_find (p : pred R) (_ : nat) : option R :=
  let x := epsilon (inhabits 0) p in if p x then Some x else None.

Fact R_find_correct p n x : R_find p n = Some x -> p x.
Proof. by rewrite /R_find; case: ifP => // ? [<-]. Qed.

Fact R_find_complete (p : pred R) : (exists x, p x) -> exists n, R_find p n.
Proof. by move=> /(epsilon_spec (inhabits 0)) found; exists 0%N; rewrite /R_find found. Qed.

Fact R_find_extensional (p p' : pred R) : p =1 p' -> R_find p =1 R_find p'.
Proof. by move/functional_extensionality->. Qed.

Canonical R_choiceType := ChoiceType R (Choice.Mixin R_find_correct R_find_complete R_find_extensional).

Canonical R_zmodType :=
  ZmodType R (ZmodMixin (fun x y z => esym (Rplus_assoc x y z)) Rplus_comm Rplus_0_l Rplus_opp_l).
Canonical R_ringType := RingType R (ComRingMixin (fun x y z => esym (Rmult_assoc x y z))
  Rmult_comm Rmult_1_l Rmult_plus_distr_r (introN eqP R1_neq_R0)).
Canonical R_comRingType := ComRingType R Rmult_comm.

Fact R_inverse x : x != 0 -> / x * x = 1.
Proof. by move/eqP; apply: Rinv_l. Qed.

Canonical R_unitRingType := UnitRingType R (FieldUnitMixin R_inverse Rinv_0).
Canonical R_comUnitRingType := [comUnitRingType of R].

Fact R_field : GRing.Field.mixin_of R_unitRingType.
Proof. by []. Qed.

Canonical R_idomainType := IdomainType R (FieldIdomainMixin R_field).
Canonical R_fieldType := FieldType R R_field.

Definition R_le x y : bool := Rle_dec x y.
Lemma R_leP x y : reflect (x <= y) (R_le x y).
Proof. exact: sumboolP. Qed.

Fact R_le_add x y : R_le 0 x -> R_le 0 y -> R_le 0 (x + y).
Proof. by move=> /R_leP ? /R_leP ?; apply/R_leP; lra. Qed.

Fact R_le_mul x y : R_le 0 x -> R_le 0 y -> R_le 0 (x * y).
Proof. by move=> /R_leP ? /R_leP ?; apply/R_leP; nra. Qed.

Fact R_le_anti x : R_le 0 x -> R_le x 0 -> x = 0.
Proof. by move=> /R_leP ? /R_leP ?; lra. Qed.

Fact R_le_sub x y : R_le 0 (y - x) = R_le x y.
Proof. by apply/R_leP/R_leP; lra. Qed.

Fact R_le_total x : R_le 0 x || R_le x 0.
Proof. by case: R_leP => //= ?; apply/R_leP; lra. Qed.

Fact R_abs_id x : R_le 0 x -> Rabs x = x.
Proof. by move/R_leP; apply: Rabs_pos_eq. Qed.

Definition R_order : realLeMixin R_idomainType :=
  RealLeMixin R_le_add R_le_mul R_le_anti R_le_sub R_le_total Rabs_Ropp R_abs_id (fun _ _ => erefl).

Canonical R_porderType := POrderType ring_display R R_order.
Canonical R_latticeType := LatticeType R R_order.
Canonical R_distrLatticeType := DistrLatticeType R R_order.
Canonical R_orderType := OrderType R R_order.
Canonical R_numDomainType := NumDomainType R R_order.
Canonical R_normedZmodType := NormedZmodType R R R_order.
Canonical R_numFieldType := [numFieldType of R].
Canonical R_realDomainType := [realDomainType of R].
Canonical reals := [realFieldType of R].
