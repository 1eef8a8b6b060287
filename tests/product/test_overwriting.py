"""Overwriting a file changes its content, and not who may read it."""

import os
import stat
import struct

import pytest

from lmnncert import certify, optimum, save, write_report
from lmnncert.io.files import ACL, atomic

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions")
X, y = [[0], [1], [3], [5]], ["A", "A", "B", "B"]


def mode(path):
    return stat.S_IMODE(os.stat(path).st_mode)


def overwrite(path):
    with atomic(path) as file:
        file.write(b"new")
    assert path.read_bytes() == b"new"


def refuse(*_):
    raise PermissionError


@pytest.fixture
def old(tmp_path):
    before = os.umask(0o022)
    (tmp_path / "old").write_bytes(b"old")
    yield tmp_path / "old"
    os.umask(before)


def test_runs_proofs_and_reports_stay_private(old):
    old.chmod(0o600)
    result = certify(X, y, steps=2)
    for write, item in ((save, result.run), (save, optimum(X, y)), (write_report, result)):
        write(item, old)
        assert mode(old) == 0o600


@pytest.mark.parametrize("wanted", [0o600, 0o640, 0o666, 0o400, 0o755], ids=oct)
def test_the_mode_is_kept_and_the_draft_never_has_more_readers(old, wanted, monkeypatch):
    seen, really_open = [], os.open

    def watched(*arguments, **options):
        descriptor = really_open(*arguments, **options)
        seen.append(mode(descriptor))
        return descriptor

    old.chmod(wanted)
    monkeypatch.setattr(os, "open", watched)
    with atomic(old) as file:
        seen.append(mode(file.fileno()))
    assert [found & ~wanted & 0o077 for found in seen] == [0, 0]
    assert mode(old) == wanted


def test_a_new_file_follows_the_umask(old):
    overwrite(old.with_name("new"))
    assert mode(old.with_name("new")) == 0o644


def test_a_link_stays_and_its_target_keeps_its_mode(old):
    old.chmod(0o600)
    link = old.with_name("link")
    link.symlink_to(old)
    overwrite(link)
    assert (link.is_symlink(), mode(old)) == (True, 0o600)


def test_a_disk_without_modes_is_still_written(old, monkeypatch):
    monkeypatch.setattr(os, "fchmod", refuse)
    monkeypatch.setattr(os, "fchown", refuse)
    overwrite(old)


def test_the_owner_and_group_are_kept(old):
    owner, groups = (12345, {12345}) if os.geteuid() == 0 else (os.geteuid(), set(os.getgroups()))
    group = max(groups - {old.stat().st_gid}, default=None) or pytest.skip("needs a second group")
    os.chown(old, owner, group)
    old.chmod(0o640)
    overwrite(old)
    assert (old.stat().st_uid, old.stat().st_gid, mode(old)) == (owner, group, 0o640)


@pytest.mark.parametrize(("before", "after"), [(0o640, 0o600), (0o664, 0o644), (0o604, 0o600)], ids=oct)
def test_another_group_gains_nothing(old, before, after, monkeypatch):
    def in_another_group(descriptor):
        found = list(really_stat(descriptor))
        found[stat.ST_GID] += 1
        return os.stat_result(found)

    old.chmod(before)
    really_stat = os.fstat
    monkeypatch.setattr(os, "fstat", in_another_group)
    overwrite(old)
    assert mode(old) == after


def let_one_user_read(path, attribute):
    """Sets Linux's form of u::rw, u:12345:r, g::-, m::r, o::-."""
    entries = [(0x01, 6, -1), (0x02, 4, 12345), (0x04, 0, -1), (0x10, 4, -1), (0x20, 0, -1)]
    try:
        os.setxattr(
            path, attribute, struct.pack("<I", 2) + b"".join(struct.pack("<HHi", *e) for e in entries)
        )
    except (AttributeError, OSError):
        pytest.skip("needs Linux's access lists")


def test_an_access_list_is_kept(old):
    let_one_user_read(old, ACL)
    before = os.getxattr(old, ACL)
    overwrite(old)
    assert os.getxattr(old, ACL) == before


def test_the_folders_access_list_adds_no_reader(old):
    old.chmod(0o640)
    let_one_user_read(old.parent, "system.posix_acl_default")
    overwrite(old)
    assert ACL not in os.listxattr(old)
