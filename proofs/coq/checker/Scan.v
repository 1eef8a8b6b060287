(** * F and G, from one pass over the pairs of rows *)
From LMNN.checker Require Export Certificate Sketch.
Local Open Scope dyadic_scope.

(** G = pull - push. Each is a sum of matrices C with weights >= 0, so their traces measure G's terms. *)
Record sweep := Sweep { active : dyadic; pull : mat; push : mat }.

Section Scan.
Variable D : data.
Local Notation d := (dimension D).
Local Notation mu := (balance D).

Definition difference (i j : nat) : vec := vsub d (features (sample_at D i)) (features (sample_at D j)).

Section AtMatrix.
(** M is symmetric. A hinge is active when margin + q_ij > q_il, so the pass is that of M / margin. *)
Variables (margin : dyadic) (M : mat) (scales : list Z).

(** A row x, with M x and x^T M x. *)
Record marked := Marked { its_sample : sample; Mx : vec; xMx : dyadic; its_sketch : sketch }.

Definition mark (s : sample) : marked :=
  let v := times d M (features s) in Marked s v (vdot d (features s) v) (sketch_point d scales (features s)).

(** q between two rows *)
Definition distance (a b : marked) : dyadic := xMx a + xMx b - d2 * vdot d (Mx a) (features (its_sample b)).

(** For each row l: q_il, or nothing if l has the label of i or its sketch shows that q_il >= reach. *)
Definition impostors (a : marked) (reach : dyadic) : list marked -> list (option dyadic) :=
  let twice_product := product_above d scales (vscale d2 (Mx a)) in
  let room := reach - xMx a in
  each (fun b =>
    if Nat.eqb (class_of (its_sample b)) (class_of (its_sample a)) || (room + twice_product (its_sketch b) <=? xMx b)
    then None else Some (distance a b)).

Definition hinge_is_on (near : dyadic) (far : option dyadic) : dyadic :=
  match far with
  | Some q => if q <? near then d1 else d0
  | None => d0
  end.

(** With c_il active hinges on the pair (i, l), the sum of c_il C_il is the symmetric part of [cross],
    plus the sum of (column l) x_l x_l^T. This takes d operations a pair, and not d^2. *)
Record running := Running { so_far : dyadic; pulled : mat; cross : mat; columns : vec }.

Definition add_row (n : nat) (rows : list marked) (sums : running) (a : marked) : running :=
  let js := targets (its_sample a) in
  if is_empty js then sums else
  let x := features (its_sample a) in
  let near := each (fun j => let b := List.nth j rows a in (features (its_sample b), margin + distance a b)) js in
  let far := impostors a (largest snd near) rows in
  let c := each (fun far_l => sum_over (fun near_j => hinge_is_on (snd near_j) far_l) near) far in
  let count := sum_over (fun c_l => c_l) c in
  let weighted_rows := zip_with d0 a (fun c_l b => (c_l, features (its_sample b))) n c rows in
  let centre := fold_left (fun sum cx => add_multiple d (fst cx) (snd cx) sum) weighted_rows [] in
  Running
    (so_far sums + count)
    (add_squares d (fun near_j => d1 - mu + mu * sum_over (hinge_is_on (snd near_j)) far)
                   (fun near_j => vsub d x (fst near_j)) near (pulled sums))
    (add_outer d x (vsub d (vscale count x) (vscale d2 centre)) (cross sums))
    (vadd n (columns sums) c).

Definition scan_with : sweep :=
  let n := how_many (samples D) in
  let rows := each mark (samples D) in
  let sums := fold_left (add_row n rows) rows (Running d0 [] [] []) in
  let weighted_rows := zip_with d0 (Sample 0 [] []) (fun c s => (c, features s)) n (columns sums) (samples D) in
  Sweep (so_far sums) (pulled sums) (mscale mu (add_squares d fst snd weighted_rows (symmetric_part d (cross sums)))).
End AtMatrix.

Definition scan (margin : dyadic) (M : mat) : sweep := scan_with margin M (scales_of d (each features (samples D))).

Definition gradient (t : sweep) : mat := msub d (pull t) (push t).
Definition terms_of (t : sweep) : dyadic := trace_of d (pull t) + trace_of d (push t).

(** margin * F(M / margin), by the claim linear_piece. *)
Definition objective_from (t : sweep) (margin : dyadic) (M : mat) : dyadic :=
  margin * mu * active t + inner d M (gradient t).
Definition scaled_objective (margin : dyadic) (M : mat) : dyadic := objective_from (scan margin M) margin M.
Definition objective : mat -> dyadic := scaled_objective d1.

(** At M = 0 every hinge is active. *)
Definition data_bound : dyadic := terms_of (scan d1 []).
End Scan.
