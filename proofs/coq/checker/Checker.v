(** * The whole check, from the file's integers. Acceptance.v says what passing it means. *)
From LMNN.checker Require Export Reader CheckBounded CheckRun.

Definition check_subject (D : data) (about : subject) : outcome unit :=
  match about with
  | OfRun r => check_run D r
  | OfOptimum o => bind _ <- check_optimum D o ;; Passed tt
  | OfAudit a => check_audit D a
  | OfBoundedOptimum o t => bind _ <- check_bounded D o t ;; Passed tt
  | OfBoundedAudit a t g => check_bounded_audit D a t g
  end.

Definition check_file (input : list Z) : outcome certificate :=
  bind c <- read_file input ;;
  ensure check_data (the_data c) ;;
  ensure check_subject (the_data c) (the_subject c) ;;
  Passed c.
