import pytest

from unstuck.languages import load_language
from unstuck.repair.candidate import Candidate
from unstuck.rules.proposal import Proposal
from unstuck.syntax.snapshot import Snapshot
from unstuck.syntax.token_diff import compute_hunks
from unstuck.text.edits import compute_edit

pytest.importorskip("torch")

from unstuck.training.candidate_labels import CandidateLabeler


def create_candidate(snapshot, new_text):
    edits = [compute_edit(snapshot.text, new_text, 0)]
    return Candidate(Proposal(edits, "test"), compute_hunks(snapshot, edits))


def test_line_that_the_author_wrote_is_correct_even_if_they_moved_it():
    source = "print(total\nfirst = 1\nsecond = 2\nthird = 3\n"
    target = "first = 1\nsecond = 2\nthird = 3\nprint(total)\n"
    snapshot = Snapshot(load_language("python"), source)
    candidates = [
        create_candidate(snapshot, source.replace("(total", replacement))
        for replacement in ("(total)", "(total, 1)")
    ]
    assert CandidateLabeler(snapshot, target).label_correct(candidates) == [True, False]
