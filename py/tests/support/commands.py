"""Checks on what the `command` fixture gives."""


def assert_refused(result, *fragments):
    status, output, errors = result
    assert (status, output, errors.count("\n")) == (2, "", 1), errors
    assert all(fragment in errors for fragment in fragments), errors
