"""ZIP extraction: nesting, limits and confinement."""

import io
import stat
import zipfile

import pytest

from unstuck.text.archives import ArchiveError, ArchiveLimits, ZipExtractor


def create_zip(entries, compression=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", compression) as archive:
        for name, content in entries.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def read_tree(directory):
    files = (path for path in directory.rglob("*") if path.is_file())
    return {path.relative_to(directory).as_posix(): path.read_text() for path in files}


def test_nested_archives_become_directories(tmp_path):
    inner = create_zip({"src\\main.c": "b", "__MACOSX/._main.c": "metadata"})
    (tmp_path / "a.zip").write_bytes(create_zip({"x/": "", "x/C:a.c": "a", "x/in.ZIP": inner}))
    ZipExtractor().extract(tmp_path / "a.zip", tmp_path / "out")
    assert read_tree(tmp_path / "out") == {"x/C_a.c": "a", "x/in.ZIP/src/main.c": "b"}


@pytest.mark.parametrize("name", ["../a.c", "x/../../a.c", "..\\a.c", "C:/a.c", "{}/a.c"])
def test_path_out_of_the_archive_is_refused(tmp_path, name):
    archive = io.BytesIO(create_zip({"b.c": "b", name.format(tmp_path): "a"}))
    with pytest.raises(ArchiveError, match="leads out"):
        ZipExtractor().extract(archive, tmp_path / "output")
    assert read_tree(tmp_path) == {}


@pytest.mark.parametrize(
    ("limits", "message"),
    [(ArchiveLimits(10**6, 100), "more than 1 MB"), (ArchiveLimits(10**7, 5), "more than 5 entr")],
)
def test_limits_include_nested_archives(tmp_path, limits, message):
    inner = create_zip({"a.c": "a" * 300_000, "b.c": "b" * 300_000})
    archive = io.BytesIO(create_zip({"1.zip": inner, "2.zip": inner}))
    with pytest.raises(ArchiveError, match=message):
        ZipExtractor(limits=limits).extract(archive, tmp_path)
    assert not (tmp_path / "2.zip").exists()


def test_bad_entries_are_reported_and_the_others_extracted(tmp_path):
    link = zipfile.ZipInfo("link.c")
    link.external_attr = stat.S_IFLNK << 16
    entries = {
        link: "a.c",
        "a.c": "first",
        "./a.c": "second",
        "cut.zip": create_zip({"a.c": "a"})[:30],
        "deep.zip": create_zip({"2.zip": create_zip({"3.zip": create_zip({"a.c": "a"})})}),
        "bzip.zip": create_zip({"b.c": "b"}, zipfile.ZIP_BZIP2),
        "many.zip": create_zip({str(index): "" for index in range(20_001)}, zipfile.ZIP_STORED),
        "video.mp4": "unselected",
    }
    extractor = ZipExtractor(lambda name: name.suffix != ".mp4")
    extractor.extract(io.BytesIO(create_zip(entries)), tmp_path)
    assert read_tree(tmp_path) == {"a.c": "first"}
    assert {path.name: reason for path, reason in extractor.problems.items()} == {
        "link.c": "It is a symbolic link.",
        "a.c": "It could not be extracted: File exists.",
        "cut.zip": "It is not a ZIP file, or is damaged.",
        "3.zip": "ZIP files are nested more than 3 deep.",
        "b.c": "Its compression method is not Deflate.",
        "many.zip": "It has more than 20,000 entries.",
    }
