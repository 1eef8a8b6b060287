(** * An upper bound on z . x from short integers

    Most pairs of rows are far from any hinge. Products of 26-bit integers show that, and they fit in a
    machine word, which makes them many times quicker than the exact products. *)
From LMNN.checker Require Export Arrays.
Local Open Scope Z_scope.

(** Each entry of a vector as a whole number k of its unit, and the sum of the |k| + 1. *)
Record sketch := Sketch { wholes : list Z; allowance : Z }.

Definition sketch_bits := 26.

(** a / 2^e, rounded down *)
Definition in_units (e : Z) (a : dyadic) : Z := Z.shiftl (mantissa a) (exponent a - e).

Fixpoint zdot (u v : list Z) (sum : Z) : Z :=
  match u, v with
  | a :: u', b :: v' => zdot u' v' (sum + a * b)
  | _, _ => sum
  end.

Section Sketch.
Variable d : nat.

(** A scale for each feature. Any scales are sound, and these suit features of very different sizes. *)
Definition scales_of (xs : list vec) : list Z :=
  let tops := fold_left (zip_with d0 d0 (fun top a => dmax top (dabs a)) d) xs [] in
  each (fun top => magnitude top - sketch_bits) tops.

Variable scales : list Z.

Definition sketch_with (unit : Z -> Z) (v : vec) : sketch :=
  let ks := zip_with d0 0 (fun a s => in_units (unit s) a) d v scales in
  Sketch ks (fold_left (fun sum k => sum + (Z.abs k + 1)) ks 0).

(** A feature of scale s is in units of 2^s for x, and of 2^(e - s) for z. So every product is in units of 2^e. *)
Definition sketch_point : vec -> sketch := sketch_with (fun s => s).

Definition product_above (z : vec) : sketch -> dyadic :=
  let scaled := zip_with d0 0 (fun a s => Dyadic (mantissa a) (exponent a + s)) d z scales in
  let e := magnitude (largest dabs scaled) - sketch_bits in
  let rough := sketch_with (fun s => e - s) z in
  fun x => Dyadic (zdot (wholes rough) (wholes x) (allowance rough + allowance x)) e.
End Sketch.
