"""A program written against a release keeps working: the library, the commands, the declarations and the routes."""

from support.public_surface import SNAPSHOT, promises


def test_nothing_public_is_removed_and_all_of_it_is_in_the_snapshot():
    released, current = set(SNAPSHOT.read_text("utf-8").splitlines()), promises()
    assert sorted(released - current) == [], "these were released, so put them back"
    assert sorted(current - released) == [], "to keep these, run in py/tests: python -m support.public_surface"
