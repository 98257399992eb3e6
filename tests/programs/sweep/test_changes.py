from pathlib import Path

from mutants.changes import changes_in

SOURCE = """\
#include <vector>
bool wait(std::vector<int>& ids, Link* link) {  // Waits if a < b, for 5 s.
  CUVEE_ASSERT(ids.size() > 1, "too few");
  int tries = 0;
  link->send("a == b; 7",
             ids.back());
  ids.clear();
  if (tries <= limit) {
    co_await sleep(2s);
  }
  return true;
}"""


def changed_lines(kind):
    changes = changes_in(Path("wait.cpp"), SOURCE)
    return [(it.line, it.after.strip()) for it in changes if it.kind == kind]


def test_only_comparisons_in_code_are_flipped():
    assert changed_lines("flipped comparison") == [(8, "if (tries > limit) {")]


def test_only_constants_in_code_are_changed():
    assert changed_lines("changed constant") == [
        (4, "int tries = 1;"),
        (9, "co_await sleep(200s);"),
        (11, "return false;"),
    ]


def test_only_whole_statements_that_declare_and_return_nothing_are_dropped():
    assert changed_lines("dropped statement") == [(7, ""), (9, "")]


def test_a_change_leaves_the_other_lines_as_they_are():
    [change] = (it for it in changes_in(Path("wait.cpp"), SOURCE) if it.line == 7)
    assert change.apply(SOURCE) == SOURCE.replace("  ids.clear();", "")
