(* The unproved part of lmnncert-verified: it reads integers, and prints what the extracted checker returns. *)

let integer word =
  let unsigned = if word.[0] = '-' then String.sub word 1 (String.length word - 1) else word in
  if unsigned <> "" && String.for_all (fun c -> '0' <= c && c <= '9') unsigned then Z.of_string word
  else failwith "it holds a word that is not an integer"

let integers path =
  let file = Scanf.Scanning.open_in_bin path in
  let rec rest found =
    match Scanf.bscanf file " %s" Fun.id with "" -> List.rev found | word -> rest (integer word :: found)
  in
  if Scanf.bscanf file " %21s" Fun.id = "lmnncert-certificate" then rest []
  else failwith "it does not start with lmnncert-certificate. `lmnncert export` writes a certificate"

(* The digits 12500 with the power -2 print as 1.25e2. *)
let decimal { Extracted.digits; power } =
  let all = Z.to_string (Z.abs digits) in
  let rec kept n = if n > 1 && all.[n - 1] = '0' then kept (n - 1) else n in
  let fraction = String.sub all 1 (kept (String.length all) - 1) in
  if all = "0" then "0"
  else
    Printf.sprintf "%s%c%s%se%d" (if Z.sign digits < 0 then "-" else "") all.[0]
      (if fraction = "" then "" else ".") fraction (Z.to_int power + String.length all - 1)

let rec shown = function
  | Extracted.Words text -> text
  | Extracted.Count n -> Z.to_string n
  | Extracted.Range (low, high) -> Printf.sprintf "[%s, %s]" (decimal low) (decimal high)
  | Extracted.Sentence (before, middle, after) -> String.concat " " [ before; shown middle; after ]

let print (name, value) = Printf.printf "%s: %s\n" name (shown value)

let unreadable message = prerr_endline message; exit 2

let () =
  (* Most numbers die young, so a larger nursery saves a fifth of the time. *)
  Gc.set { (Gc.get ()) with minor_heap_size = 2_000_000 };
  if Array.length Sys.argv <> 2 || Sys.argv.(1) = "--help" then unreadable "usage: lmnncert-verified CERTIFICATE";
  match integers Sys.argv.(1) with
  | exception (Failure reason | Sys_error reason) -> unreadable ("cannot read the certificate: " ^ reason)
  | input -> (
      match Extracted.check_file input with
      | Extracted.Passed certificate -> List.iter print (Extracted.report certificate)
      | Extracted.Failed (check, step, reason) ->
          let place = match step with Some t -> " at step " ^ Z.to_string t | None -> "" in
          Printf.printf "rejected%s (%s): %s\n" place check reason;
          exit 1)
