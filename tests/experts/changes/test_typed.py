"""Literals, quantities, connectives, questions and register, from raw text."""

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from tests.experts.changes.support import block_of, expert, findings, kinds, variants, vetoes

HARMLESS = """
It took {20 minutes | a third of an hour}.
It lasts {12 months | one year}.
It took {a year and a half | eighteen months}.
It took {1 hour 30 minutes | 90 minutes}.
He is {5 feet 10 inches | 178 cm} tall.
It draws {5 MW | 5 mw} at idle.
The disk holds {16GB | 16 gigabytes} of data.
Give {5 mg/kg | 5 mg per kg} of it.
The limit is {60 mph | 60 miles an hour} here.
The flat has {50 m² | 50 square metres} of space.
Bake at {100°C | 212°F} for an hour.
It weighs {10 pounds | 10 lbs}.
It costs {10 pounds | £10}.
It costs {10 000 | 10,000} euros.
It has {1,00,000 | 100k} users.
Take {1½ | 1.5} tablets.
It is {-5 | minus 5} degrees.
It is {5 below zero | -5}.
We are open {9am-5pm | from 9 am to 5 pm}.
It sold {2-3 million | 2 million to 3 million} copies.
It is due {2024-03-05 | March 5, 2024}.
It is due on {03/05/2024 | 2024-03-05}.
Come at {half past seven | 7:30}.
Come at {7 in the evening | 19:00}.
Patients {≥65 | 65 or older} were enrolled.
Patients aged {>65 | over 65} were enrolled.
{About 500 | Some 498} people came.
Sales {dropped by | fell} 10%.
Call {(555) 123-4567 | 555.123.4567} now.
Go to {https://www.example.com/ | example.com} now.
We tested {GPT-4 | GPT 4} today.
Check {x>=5 | x >= 5} first.
Check {a < b | b > a} first.
What is 6 {* | times} 7?
We stay {unless it rains | if it does not rain}.
Fill {in | out} the form.
{When | What time} does the train leave?
{Is the shop open | Do you know if the shop is open}?
How {do | can} I change my address?
{Send me the report. | Hi, could you please send me the report? Thanks in advance!}
{Reboot | You will need to reboot} the router.
We {recieved | received} the parcel.
"""
CONFLICTS = {
    "number": """
Give 50 {µg | mg} of it.
It draws 5 {mW | MW} at idle.
The plant makes 5 {MW | kW}.
The link runs at 100 {Mb | MB} per second.
Give 5 {mg/kg | mg/day} of it.
The flat has 50 square {feet | metres} of space.
Bake at {180°C | 180°F} for an hour.
It costs {$10 | €10}.
The fund returned {−3.2% | 3.2%} last year.
You need {at least | at most} 3 items.
Unemployment fell {by | to} 5% last year.
We are open {9am-5pm | 9am-6pm}.
It is due {2024-03-05 | 2024-05-03}.
It is due on {March 5 | May 3}.
Upgrade to Python {3.10 | 3.1} today.
Your account is {4111111111111111 | 4111111111111112}.
Call {555-123-4567 | 555-123-4576} now.
""",
    "literal": """
Ticket {AB-1042 | AC-1042} is closed.
Install {v2.3.1 | v2.3.2} first.
The host is {192.168.1.10 | 192.168.11.0} now.
Write to {bob | rob}@example.com today.
Open {src/billing | src/shipping} now.
Use {--no-cache | --no-color} here.
Run ls {-l | -L} first.
Call {setUser | getUser} first.
It is written in {C++ | C#}.
Go to gate {B | D}.
Check that x {== | !=} y.
Compute {(2 + 3) * 4 | 2 + 3 * 4}.
Mix at a ratio of {2:1 | 1:2} now.
""",
    "connective": """
You need a passport {and | or} a visa.
We leave {if | unless} it rains.
Serve it {with | w/o} nuts.
Everyone {except | including} Tom came.
How do I sign {in | out}?
""",
    "question": """
{When | Where} was the treaty signed?
{How | Why} do I learn Python?
Who {called Dana | did Dana call}?
{He paid the bill. | Did he pay the bill?}
{Is | When is} the shop open?
""",
}
DOUBTFUL = [
    ("number", "It takes {four weeks | a month}."),
    ("number", "About {1,000 | 1,100 exactly} came."),
    ("connective", "He gave {up | in}."),
    ("connective", "Hold the shipment{ until finance approves it | }."),
    ("direction_swap", "convert {km to miles | miles to km}"),
    ("modality", "You {must | should} wear a badge."),
    ("modality", "The pump {failed | could fail}."),
    ("replaced_word", "The hospital paid for the {transport | transplant}."),
    ("replaced_word", "We waited an hour for the {car | carpenter}."),
]
CONTEXT = "The depot opens early. Drivers sign the log, and 3 of them wear badges. " * 5


@pytest.mark.parametrize("template", HARMLESS.strip().splitlines())
def test_other_ways_to_type_one_thing_are_no_change(template):
    assert kinds(*variants(template)) == []


@pytest.mark.parametrize(
    ("kind", "template"),
    [(kind, line) for kind, lines in CONFLICTS.items() for line in lines.strip().splitlines()],
)
def test_a_clear_conflict_is_vetoed_however_much_agrees(kind, template):
    left, right = variants(template)
    assert {(f.kind, f.decisive) for f in findings(left, right)} == {(kind, True)}
    assert vetoes(left, right) == [True, True]
    assert vetoes(f"{CONTEXT}{right} {CONTEXT}", f"{CONTEXT}{left} {CONTEXT}") == [True, True]


@pytest.mark.parametrize(("kind", "template"), DOUBTFUL)
def test_a_doubtful_difference_is_found_but_not_vetoed(kind, template):
    assert kind in kinds(*variants(template))
    assert vetoes(*variants(template)) == [False, False]


@pytest.mark.parametrize(
    "template",
    [
        "See {https://example.com/a | the site} for details.",
        "{Order KX-2291 | The order} has shipped.",
        "It sold {150 | more than 100} copies.",
        "You need {more than | at least} 3 items.",
        "{Only admins | Admins} can delete it.",
    ],
)
def test_the_text_that_says_less_cannot_entail_the_other(template):
    more, less = variants(template)
    assert (vetoes(more, less), vetoes(less, more)) == ([False, True], [True, False])


def test_a_word_may_imply_a_negation():
    assert "negation" not in kinds("Do not touch the wire.", "Avoid touching the wire.")
    assert kinds("Do not touch the wire.", "Touch the wire.") == ["negation"]


def test_a_text_of_nothing_but_courtesy_keeps_its_words():
    assert kinds("Thanks!", "Hello!") != []


@pytest.mark.parametrize("marked", ["<b>5 {}</b>", "5&nbsp;{}", "é 😊 5 **{}**", "5 \u200e{}"])
def test_case_is_read_through_markup(marked):
    left, right = (f"It draws {marked.format(unit)} at idle." for unit in ("mW", "MW"))
    assert vetoes(left, right) == [True, True]
    assert vetoes(left, "It draws 5 mW at idle.") == [False, False]


WORDS = """a the to by of and or not only if unless until in out per / - ( ) + * = < > ! ? . , : #
    when who what how do did I you can could please hi tell me thanks than below zero minus half
    past quarter seven thirty million 5 05 -5 1/2 2:1 3:30 3.10 2024 555 000 1/2/2020 9am-5pm ≥5 1e3
    $ % ° C mW MW kg square May v2 B x A-1042 --all -v a_b getUser a.txt src http://a.b/c""".split()
salad = st.lists(st.sampled_from(WORDS), min_size=1, max_size=12).map(" ".join)
wordy = salad.map(lambda text: f"{text} go") | salad.map(lambda text: f"go {text}")


@given(wordy, wordy)
@settings(max_examples=120)
def test_any_words_give_symmetric_results_within_the_texts(left, right):
    block, mirror = block_of(left, right), block_of(right, left)
    assert (expert().block_features(block) == expert().block_features(mirror)).all()
    assert (expert().vetoes(block) == expert().vetoes(mirror)[:, ::-1]).all()
    (found,) = expert().findings(block)
    assert expert().vetoes(block).any() == any(finding.decisive for finding in found)
    for _, (a, b, c, d), _ in found:
        assert 1 <= a <= b + 1 <= block.left.lengths[0] + 1
        assert 1 <= c <= d + 1 <= block.right.lengths[0] + 1


@given(wordy)
@example("2:1 9am-5pm seven go")
@settings(max_examples=120)
def test_a_text_has_no_changes_from_itself(text):
    assert kinds(text, text) == []
