(** * Binary fractions that Coq can compute with, and their values in any ordered field

    MathComp's own rationals are unary, and its sums and matrices do not compute. *)
From Coq Require Import QArith.
From LMNN Require Import Base.
From mathcomp Require Import ssrZ zify.

Declare Scope fraction_scope.
Delimit Scope fraction_scope with F.
Bind Scope fraction_scope with Q.

(** Cancelling only the factors of 2 is far cheaper than a gcd, and keeps floats in lowest terms. *)
Fixpoint cancel_twos (a : Z) (b : positive) : Q :=
  match a, b with
  | Z0, _ => Qmake Z0 xH
  | Zpos (xO a'), xO b' => cancel_twos (Zpos a') b'
  | Zneg (xO a'), xO b' => cancel_twos (Zneg a') b'
  | _, _ => Qmake a b
  end.

Definition qzero := Qmake Z0 xH.
Definition qone := Qmake (Zpos xH) xH.

(** Multiplication runs over the bits of its first factor, so the denominator goes first. *)
Definition qadd a b := cancel_twos
  (Z.add (Z.mul (Zpos (Qden b)) (Qnum a)) (Z.mul (Zpos (Qden a)) (Qnum b))) (Pos.mul (Qden a) (Qden b)).
Definition qsub a b := qadd a (Qopp b).
Definition qmul (a b : Q) := Qmult a b.
Definition qpositive a := Z.ltb Z0 (Qnum a).
Definition qless a b := qpositive (qsub b a).
Definition qequal a b := ~~ qless a b && ~~ qless b a.
Definition qgamma a := if qpositive a then qone else qzero.
Definition qpos a := if qpositive a then a else qzero.
Definition qsum n (p : pred nat) (f : nat -> Q) :=
  foldr (fun i total => if p i then qadd (f i) total else total) qzero (iota 0 n).

Notation "0" := qzero : fraction_scope.
Notation "1" := qone : fraction_scope.
Infix "+" := qadd : fraction_scope.
Infix "-" := qsub : fraction_scope.
Infix "*" := qmul : fraction_scope.

Section Value.
Variable K : realFieldType.

Definition whole (z : Z) : K := (int_of_Z z)%:~R.
Definition value (a : Q) : K := whole (Qnum a) / whole (Zpos (Qden a)).

Lemma wholeD a b : whole (Z.add a b) = whole a + whole b.
Proof. by rewrite /whole -intrD; congr _%:~R; lia. Qed.

Lemma wholeM a b : whole (Z.mul a b) = whole a * whole b.
Proof. by rewrite /whole -intrM; congr _%:~R; lia. Qed.

Lemma wholeN a : whole (Z.opp a) = - whole a.
Proof. by rewrite /whole -mulrNz; congr _%:~R; lia. Qed.

Lemma denominator_gt0 b : 0 < whole (Zpos b).
Proof. by rewrite ltr0z; lia. Qed.

Lemma denominator_neq0 b : whole (Zpos b) != 0.
Proof. exact/lt0r_neq0/denominator_gt0. Qed.

Lemma value0 : value qzero = 0.
Proof. exact: mul0r. Qed.

Lemma value1 : value qone = 1.
Proof. exact: divr1. Qed.

Lemma value_cancel_twos a b : value (cancel_twos a b) = value (Qmake a b).
Proof.
elim: b a => [b _ | b IH |] [|[a|a|]|[a|a|]] //; rewrite [cancel_twos _ _]/= ?IH.
all: apply/eqP; rewrite eqr_div ?denominator_neq0 // -!wholeM; apply/eqP.
all: by congr whole; cbn [Qnum Qden qzero]; lia.
Qed.

Lemma valueD a b : value (a + b)%F = value a + value b.
Proof.
rewrite value_cancel_twos /value addf_div ?denominator_neq0 // -!wholeM -wholeD.
by congr (whole _ / _); cbn [Qnum]; lia.
Qed.

Lemma valueB a b : value (a - b)%F = value a - value b.
Proof. by rewrite valueD /value -mulNr -wholeN. Qed.

Lemma valueM a b : value (a * b)%F = value a * value b.
Proof. by rewrite /value mulf_div -!wholeM. Qed.

Lemma value_positive a : qpositive a = (0 < value a).
Proof. by rewrite pmulr_lgt0 ?invr_gt0 ?denominator_gt0 // ltr0z /qpositive; lia. Qed.

Lemma value_less a b : qless a b = (value a < value b).
Proof. by rewrite /qless value_positive valueB subr_gt0. Qed.

Lemma value_equal a b : qequal a b = (value a == value b).
Proof. by rewrite /qequal !value_less -!leNgt eq_le andbC. Qed.

Lemma value_gamma a : value (qgamma a) = gamma (value a).
Proof. by rewrite /qgamma /gamma value_positive; case: ifP; rewrite ?value0 ?value1. Qed.

Lemma value_pos a : value (qpos a) = pos (value a).
Proof. by rewrite /qpos /pos value_positive; case: ltP; rewrite ?value0. Qed.

Lemma value_sum n p f : value (qsum n p f) = \sum_(i < n | p i) value (f i).
Proof.
rewrite -(big_mkord p (fun i => value (f i))) /index_iota subn0 /qsum.
elim: (iota 0 n) => [|i rest IH]; first by rewrite big_nil value0.
by rewrite big_cons -IH [foldr _ _ _]/=; case: ifP; rewrite ?valueD.
Qed.
End Value.

(** From here on proofs use the lemmas above, and rewriting must not look inside the operations. *)
#[global] Opaque qadd qsub qmul qsum qpos qgamma qless qequal value.
