from e2eval.reports.wording import counts


def test_counted_nouns_take_a_plural_and_verdicts_do_not():
    found = {"other_survivor": 5, "contract_or_dataset_mismatch": 4, "killed": 3, "pass": 2, "incidental_kill": 1}
    assert counts(found) == "5 other survivors, 4 contract or dataset mismatches, 3 killed, 2 pass, 1 incidental kill"
