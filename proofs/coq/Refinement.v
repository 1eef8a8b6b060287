(** * Each executable copy has the value of its original in Statements.v *)
From Coq Require Import QArith.
From LMNN Require Import Base Hinge Frobenius Cone Clipping Objective Fractions Executable.

Lemma belowP n (p : pred nat) : below n p -> forall i, (i < n)%N -> p i.
Proof. by move=> /allP each i i_lt; rewrite each // mem_iota. Qed.

Section Refinement.
Variables (K : realFieldType) (d n : nat) (P : qproblem).
Local Notation value := (value K).

(** ** What tables of fractions stand for *)

Definition matrix_of (A : qmatrix) : 'M[K]_d := \matrix_(a, b) value (A a b).
Definition row_of (lambda : nat -> Q) : 'rV[K]_d := \row_k value (lambda k).
Definition problem_of : problem K d n := {|
  point i := \col_a value (qpoints P i a);
  label i := nth 0%N (qlabels P) i;
  target i j := (i : nat, j : nat) \in qtargets P;
  mu := value (qmu P) |}.

(** The weights gamma, but for the hinges that were given their own. *)
Definition kinked (M : 'M[K]_d) (given : kinks) (i j l : 'I_n) : K :=
  if kink_weight given (i : nat, j : nat, l : nat) is Some g then value g else gammas problem_of M i j l.

(** ** Matrices *)

Lemma same_correct A B : same d A B -> matrix_of A = matrix_of B.
Proof.
move=> /belowP rows; apply/matrixP=> a b; rewrite !mxE; apply/eqP; rewrite -value_equal.
exact: (belowP (rows a (ltn_ord a)) (ltn_ord b)).
Qed.

Lemma tabulate_entry size A (a b : 'I_size) : tabulate size A a b = A a b.
Proof. by rewrite /tabulate /table /vector !nth_mkseq. Qed.

Lemma tabulate_correct A : matrix_of (tabulate d A) = matrix_of A.
Proof. by apply/matrixP=> a b; rewrite !mxE tabulate_entry. Qed.

Lemma dot_correct A B : value (qdot d A B) = dot (matrix_of A) (matrix_of B).
Proof. by do 2![rewrite value_sum; apply: eq_bigr => ? _]; rewrite valueM !mxE. Qed.

Lemma trace_correct A : value (qtrace d A) = \tr (matrix_of A).
Proof. by rewrite value_sum; apply: eq_bigr => a _; rewrite mxE. Qed.

Lemma spectral_correct U lambda : matrix_of (qspectral d U lambda) = spectral (matrix_of U) (row_of lambda).
Proof.
by apply/matrixP=> a b; rewrite spectralE mxE value_sum; apply: eq_bigr => k _; rewrite !valueM !mxE.
Qed.

Lemma step_correct M eta G : matrix_of (qstep M eta G) = matrix_of M - value eta *: matrix_of G.
Proof. by apply/matrixP=> a b; rewrite !mxE valueB valueM. Qed.

(** ** The objective *)

Lemma triples_correct f f' : (forall i j l : 'I_n, value (f (i : nat) (j : nat) (l : nat)) = f' i j l) ->
  value (qtriples n P f) = sum_triples problem_of f'.
Proof. by move=> each; do 3![rewrite value_sum; apply: eq_bigr => ? _]. Qed.

Lemma mix_correct pull push pull' push' :
  (forall i j : 'I_n, value (pull (i : nat) (j : nat)) = pull' i j) ->
  (forall i j l : 'I_n, value (push (i : nat) (j : nat) (l : nat)) = push' i j l) ->
  value (qmix n P pull push)
  = (1 - mu problem_of) * sum_pairs problem_of pull' + mu problem_of * sum_triples problem_of push'.
Proof.
move=> each_pull /triples_correct pushes; rewrite valueD 2!valueM valueB value1 pushes.
by congr (_ * _ + _); do 2![rewrite value_sum; apply: eq_bigr => ? _].
Qed.

Lemma C_entry (i j : 'I_n) (a b : 'I_d) : value (qC P i j a b) = C problem_of i j a b.
Proof. by rewrite outerE valueM !valueB !mxE. Qed.

Lemma C_correct (i j : 'I_n) : matrix_of (qC P i j) = C problem_of i j.
Proof. by apply/matrixP=> a b; rewrite mxE C_entry. Qed.

Lemma q_correct M (i j : 'I_n) : value (qq d P M i j) = q problem_of (matrix_of M) i j.
Proof. by rewrite dot_correct C_correct /q quad_dot. Qed.

Lemma h_correct M (i j l : 'I_n) : value (qh d n P M i j l) = h problem_of (matrix_of M) i j l.
Proof. by rewrite /qh !tabulate_entry valueB valueD value1 !q_correct h_distances. Qed.

Theorem F_correct M : value (qF d n P M) = F problem_of (matrix_of M).
Proof. by rewrite F_hinges; apply: mix_correct => *; rewrite ?q_correct // value_pos h_correct. Qed.

Theorem B_data_correct : value (qB_data d n P) = B_data problem_of.
Proof.
have length (i j : 'I_n) : value (qtrace d (qC P i j)) = norm2 (point problem_of i - point problem_of j).
  by rewrite trace_correct C_correct -dot_trace.
by apply: mix_correct => *; rewrite ?length // valueD !length.
Qed.

Lemma kinked_correct M given (i j l : 'I_n) :
  value (qkinked d n P M given i j l) = kinked (matrix_of M) given i j l.
Proof. by rewrite /qkinked /kinked; case: kink_weight => //; rewrite value_gamma h_correct. Qed.

Theorem G_with_correct M given :
  matrix_of (qG d n P M given) = G_with problem_of (kinked (matrix_of M) given).
Proof.
rewrite tabulate_correct; apply/matrixP=> a b; rewrite 4!mxE.
rewrite (@mix_correct _ _ (fun i j => C problem_of i j a b)
  (fun i j l => (kinked (matrix_of M) given i j l *: (C problem_of i j - C problem_of i l)) a b)).
- by congr (_ * _ + _ * _); do ![rewrite summxE; apply: eq_bigr => ? _].
- by move=> i j; rewrite C_entry.
- by move=> i j l; rewrite valueM kinked_correct valueB !C_entry !mxE.
Qed.

Corollary G_correct M : matrix_of (qG d n P M [::]) = G problem_of (matrix_of M).
Proof. exact: G_with_correct. Qed.

Theorem kappa_correct M given :
  value (qkappa d n P M given) = kappa problem_of (matrix_of M) (kinked (matrix_of M) given).
Proof.
rewrite valueM; congr (_ * _); apply: triples_correct => i j l.
by rewrite valueB valueM value_pos kinked_correct h_correct.
Qed.

(** ** The run *)

Lemma A_correct T eta : value (qA T eta) = A_T T (fun t => value (eta t)).
Proof. exact: value_sum. Qed.

Lemma limit_correct T eta :
  value (qlimit d n P T eta) = B_data problem_of ^+ 2 * (\sum_(t < T) value (eta t) ^+ 2).
Proof.
rewrite 2!valueM B_data_correct value_sum; congr (_ * _).
by apply: eq_bigr => t _; rewrite valueM.
Qed.

Lemma distance_correct M Z : value (qdistance d M Z) = norm2 (matrix_of (M 0%N) - matrix_of Z).
Proof. by rewrite dot_correct step_correct value1 scale1r. Qed.
End Refinement.
