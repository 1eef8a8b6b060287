(** * What every proof file starts from: MathComp, the definitions, and three facts about numbers *)
From mathcomp Require Export all_ssreflect all_algebra ring.
From LMNN Require Export Statements.
Export Order.TTheory GRing.Theory Num.Theory.
#[export] Set Implicit Arguments.
#[export] Unset Strict Implicit.
#[export] Unset Printing Implicit Defensive.
#[export] Set Bullet Behavior "Strict Subproofs".
Open Scope ring_scope.

Section Slack.
Context {K : realFieldType}.

(** This MathComp has no [lra]. To prove a <= b, name its slack s and let [ring] check b = a + s. *)
Lemma by_slack (s a b : K) : 0 <= s -> b = a + s -> a <= b.
Proof. by move=> s_ge0 ->; rewrite ler_addl. Qed.

Lemma slack_of (a b : K) : a <= b -> 0 <= b - a.
Proof. by rewrite subr_ge0. Qed.

(** An affine function that is never negative is constant. *)
Lemma no_slope (slope start : K) : (forall s, 0 <= 2 * s * slope + start) -> slope = 0.
Proof.
move=> /(_ (- (start + 1) / (2 * slope))); apply: contraTeq => slope_neq0.
by rewrite [X in 0 <= X](_ : _ = -1) ?ler0N1 //; field.
Qed.
End Slack.

(** [ring] takes two copies of a term for different unknowns when their hidden arguments are spelt
    differently. Giving the term one name first makes them the same unknown. *)
Ltac name_unknowns :=
  repeat match goal with
  | |- context [dot ?A ?B] => move: (dot A B) => ?
  | |- context [norm2 ?A] => move: (norm2 A) => ?
  | |- context [quad ?A ?v] => move: (quad A v) => ?
  | |- context [\tr ?A] => move: (\tr A) => ?
  | |- context [sum_triples ?P ?f] => move: (sum_triples P f) => ?
  | |- context [sum_pairs ?P ?f] => move: (sum_pairs P f) => ?
  | |- context [@BigOp.bigop ?V ?I ?zero ?s ?f] => move: (@BigOp.bigop V I zero s f) => ?
  end.
Ltac algebra := name_unknowns; ring.
