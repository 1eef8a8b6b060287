"""The rules. Untrusted code offers witnesses, and these modules accept or reject them.

They use the names of proofs/coq/Statements.v, and each builds only on those before it:

    tolerances   every threshold that a verdict depends on
    hypotheses   Problem and Run: `valid` and `steps`
    witnesses    what a search is asked for, and the copies that cross the border
    psd          the one PSD test
    objective    F, G and B_data
    kinks        weights other than γ, and their price κ
    step         the checks on a step
    summary      what is kept of checked steps
    ranges       a range of steps, on any worker
    results      what was found
    duality      the bracket on the optimum
    audit        the gap of a model
    conclusion   what a summary leaves open
    guarantee    from the sums to the theorem's bound
    verdict      `check_run`, which reads like the proof
"""
